#include "core/speed/min_cut.h"

#include <algorithm>
#include <limits>

namespace equant {

void MinCut::addEdge(size_t from, size_t to, double weight) {
    m_leaving[from].push_back(m_edges.size());
    m_edges.push_back({to, weight});
    m_leaving[to].push_back(m_edges.size());
    m_edges.push_back({from, 0});
}

std::vector<bool> MinCut::solve() {
    // Edmonds and Karp: fill shortest paths until none is left. What the source still reaches is its side.
    for (;;) {
        std::vector<bool> reached(m_leaving.size());
        std::vector<size_t> arrivedBy(m_leaving.size());
        std::vector<size_t> queue{kSource};
        reached[kSource] = true;
        for (size_t next = 0; next < queue.size() && !reached[kSink]; ++next) {
            for (const size_t edge : m_leaving[queue[next]]) {
                const size_t to = m_edges[edge].to;
                if (reached[to] || m_edges[edge].room <= 0) continue;
                reached[to] = true;
                arrivedBy[to] = edge;
                queue.push_back(to);
            }
        }
        if (!reached[kSink]) return reached;
        double flow = std::numeric_limits<double>::max();
        for (size_t at = kSink; at != kSource; at = m_edges[arrivedBy[at] ^ 1].to)
            flow = std::min(flow, m_edges[arrivedBy[at]].room);
        for (size_t at = kSink; at != kSource; at = m_edges[arrivedBy[at] ^ 1].to) {
            m_edges[arrivedBy[at]].room -= flow;
            m_edges[arrivedBy[at] ^ 1].room += flow;
        }
    }
}

}  // namespace equant
