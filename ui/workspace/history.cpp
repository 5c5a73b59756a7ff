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
    // The model as it was opened stays, and so does the step before the latest.
    while (m_position > 2 && bytesHeld() > mostBytes) {
        m_entries.erase(m_entries.begin() + 1);
        --m_position;
        if (m_saved == 1) m_saved.reset();
        if (m_saved > 1) --*m_saved;
    }
}

uint64_t History::bytesHeld() const {
    std::set<const void*> seen;
    uint64_t bytes = 0;
    const auto count = [&](const Tensor& tensor) {
        if (!tensor.isDeferred() && seen.insert(tensor.bytes().view.data()).second) bytes += tensor.byteSize();
    };
    for (const Entry& entry : m_entries) {
        const Document& document = *entry.document;
        for (const auto& [name, value] : document.graph->constants) count(value);
        if (&entry == m_entries.data()) bytes = 0;
        if (!document.plan) continue;
        for (const auto& [name, planned] : document.plan->nodes) count(planned.refinedWeights);
    }
    return bytes;
}

}  // namespace equant::ui
