#include "ui/workspace/history.h"

namespace equant::ui {

void History::reset(Snapshot first) {
    m_entries.clear();
    if (first) m_entries.push_back({std::move(first), {}});
    m_position = 0;
    m_saved = 0;
}

Snapshot History::latest(const std::function<bool(const Document&)>& test) const {
    for (size_t i = m_entries.empty() ? 0 : m_position + 1; i-- > 0;) {
        if (test(*m_entries[i].document)) return m_entries[i].document;
    }
    return nullptr;
}

void History::push(Snapshot next, QString label) {
    if (m_saved > m_position) m_saved.reset();
    m_entries.resize(++m_position);
    m_entries.push_back({std::move(next), std::move(label)});
}

}  // namespace equant::ui
