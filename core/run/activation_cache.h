#pragma once

#include "core/data/samples/samples.h"
#include "core/run/feed_store.h"

namespace equant {

/// Real activations of some samples at a front that advances through a graph. Each node runs once, however many
/// layers are visited, and a tensor is dropped when no node ahead reads it.
class ActivationCache {
public:
    ActivationCache(const Samples& samples, const Context& context, Execution execution = Execution::Fused);

    /// Computes `wanted` from what is held. `graph` may have changed since the last call, as long as the tensors that
    /// are held kept their values. Tensors in `keep` stay, if held, even when nothing ahead reads them.
    void advance(const Graph& graph, const Names& wanted, const NameSet& keep = {});

    [[nodiscard]] size_t batchCount() const { return m_store.size(); }
    [[nodiscard]] uint32_t weight(size_t batch) const { return m_weights[batch]; }
    [[nodiscard]] bool holds(const std::string& name) const { return m_held.contains(name); }
    /// With the batch's seed, if the model draws noise.
    [[nodiscard]] Feed get(size_t batch, Names names) const;
    /// The held tensors as inputs for Graph::extract.
    [[nodiscard]] std::vector<ValueInfo> held() const;

    /// Rewrites a held tensor, after a change to the graph that changed its values in a known way.
    void update(const std::string& name, const std::function<Tensor(const Tensor&)>& change);

private:
    void compute(const Graph& stretch);
    void hold(size_t batch, const Feed& tensors);
    [[nodiscard]] NameSet readAhead(const Graph& graph) const;

    Context m_context;
    Execution m_execution;
    FeedStore m_store;
    std::vector<uint32_t> m_weights;
    std::map<std::string, DataType> m_held;
    NameSet m_passed;  ///< every tensor that has been computed
    std::mutex m_mutex;
};

}  // namespace equant
