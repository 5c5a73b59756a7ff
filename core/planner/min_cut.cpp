#include "core/planner/min_cut.h"

#include <algorithm>
#include <limits>

namespace equant {

void MinCut::addEdge(size_t from, size_t to, double weight) {
    m_leaving[from].push_back(m_edges.size());
    m_edges.push_back({to, weight});
    m_leaving[to].push_back(m_edges.size());
    m_edges.push_back({from, 0});
}

double MinCut::push(size_t from, double most, std::span<const int> levels, std::span<size_t> tried) {
    if (from == kSink) return most;
    for (size_t& next = tried[from]; next < m_leaving[from].size(); ++next) {
        const size_t edge = m_leaving[from][next];
        const auto [to, room] = m_edges[edge];
        const double flow =
            room > 0 && levels[to] == levels[from] + 1 ? push(to, std::min(most, room), levels, tried) : 0;
        if (flow <= 0) continue;
        m_edges[edge].room -= flow;
        m_edges[edge ^ 1].room += flow;
        return flow;
    }
    return 0;
}

std::vector<bool> MinCut::solve() {
    // Dinic: fill all shortest paths, until none is left. What the source still reaches is its side.
    for (;;) {
        std::vector<int> levels(m_leaving.size());
        std::vector<size_t> queue{kSource};
        levels[kSource] = 1;
        for (size_t next = 0; next < queue.size(); ++next) {
            for (const size_t edge : m_leaving[queue[next]]) {
                const auto [to, room] = m_edges[edge];
                if (levels[to] > 0 || room <= 0) continue;
                levels[to] = levels[queue[next]] + 1;
                queue.push_back(to);
            }
        }
        if (levels[kSink] == 0) return {levels.begin(), levels.end()};
        std::vector<size_t> tried(m_leaving.size());
        while (push(kSource, std::numeric_limits<double>::max(), levels, tried) > 0) {
        }
    }
}

}  // namespace equant
