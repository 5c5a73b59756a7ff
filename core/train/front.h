#pragma once

#include "core/run/feed_store.h"
#include "core/train/stacking.h"

namespace equant {

/// Real activations at a front that advances through a graph, under a memory budget. Unlike ActivationCache it can
/// step back, since a block's tensors have to be computed again once the block has learned.
class Front {
public:
    Front(const Graph& graph, const Stacks& stacks, uint64_t budget, const Context& context);

    [[nodiscard]] size_t size() const { return m_store.size(); }
    [[nodiscard]] Feed get(size_t stack, const Names& names) const { return m_store.get(stack, names); }

    /// The piece of the graph that leads from what is held to `wanted`.
    [[nodiscard]] Graph pieceFor(const Names& wanted) const;
    /// Computes and holds `wanted`, running the piece as `transform` leaves it.
    void advance(const Names& wanted, const std::function<Graph(const Graph&)>& transform = {},
                 Execution execution = Execution::Tapped);
    /// Drops all other tensors, except for the graph's inputs.
    void keepOnly(const Names& names);

private:
    const Graph& m_graph;
    Context m_context;
    FeedStore m_store;
    std::map<std::string, DataType> m_held;
};

}  // namespace equant
