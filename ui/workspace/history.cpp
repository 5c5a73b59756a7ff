#include "ui/workspace/history.h"

namespace equant::ui {

void History::reset(Snapshot first) {
    m_entries.clear();
    if (first) m_entries.push_back({std::move(first), {}});
    m_position = 0;
    m_saved = 0;
}

void History::push(Snapshot next, QString label) {
    if (m_saved > m_position) m_saved.reset();
    m_entries.resize(++m_position);
    m_entries.push_back({std::move(next), std::move(label)});
}

}  // namespace equant::ui
