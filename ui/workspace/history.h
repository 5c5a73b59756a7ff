#pragma once

#include "core/base/context.h"
#include "core/document/document.h"

#include <QString>

namespace equant::ui {

using Snapshot = std::shared_ptr<const Document>;

/// The snapshots that undo and redo move between, and which of them is saved.
class History {
public:
    /// Of weights that only undo needs. Beyond that, the oldest steps are forgotten.
    uint64_t mostBytes = Context::kWorkingMemory;

    void reset(Snapshot first);
    void push(Snapshot next, QString label);
    /// Replaces the current snapshot by one that only knows more about the same model, so there is nothing to undo.
    void amend(Snapshot better) { m_entries.at(m_position).document = std::move(better); }
    void undo() { m_position -= canUndo() ? 1 : 0; }
    void redo() { m_position += canRedo() ? 1 : 0; }

    /// Null while nothing is open.
    [[nodiscard]] Snapshot current() const { return m_entries.empty() ? nullptr : m_entries[m_position].document; }
    [[nodiscard]] Snapshot previous() const { return canUndo() ? m_entries[m_position - 1].document : nullptr; }
    /// The latest snapshot up to the current one that satisfies `test`; null if none does.
    [[nodiscard]] Snapshot latest(const std::function<bool(const Document&)>& test) const;
    [[nodiscard]] bool canUndo() const { return m_position > 0; }
    [[nodiscard]] bool canRedo() const { return m_position + 1 < m_entries.size(); }
    [[nodiscard]] QString undoLabel() const { return canUndo() ? m_entries[m_position].label : QString(); }
    [[nodiscard]] QString redoLabel() const { return canRedo() ? m_entries[m_position + 1].label : QString(); }

    [[nodiscard]] bool modified() const { return !m_entries.empty() && m_saved != m_position; }
    void markSaved() { m_saved = m_position; }
    void markUnsaved() { m_saved.reset(); }

private:
    [[nodiscard]] uint64_t bytesHeld() const;

    struct Entry {
        Snapshot document;
        QString label;
    };
    std::vector<Entry> m_entries;
    size_t m_position = 0;
    std::optional<size_t> m_saved;
};

}  // namespace equant::ui
