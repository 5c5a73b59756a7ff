#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace equant {

/// Parts vertices between a source and a sink so that the edges from the one side to the other weigh least.
class MinCut {
public:
    static constexpr size_t kSource = 0;
    static constexpr size_t kSink = 1;

    size_t addVertex() {
        m_leaving.emplace_back();
        return m_leaving.size() - 1;
    }
    void addEdge(size_t from, size_t to, double weight);
    /// For each vertex, whether it stays with the source.
    std::vector<bool> solve();

private:
    struct Edge {
        size_t to;
        double room;
    };

    /// Sends up to `most` along edges that lead one level further, and returns what arrived.
    double push(size_t from, double most, std::span<const int> levels, std::span<size_t> tried);

    std::vector<Edge> m_edges;  ///< each beside its reverse
    std::vector<std::vector<size_t>> m_leaving{2};
};

}  // namespace equant
