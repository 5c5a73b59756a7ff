#include "core/run/activation_cache.h"

#include "core/runtime/noise.h"

namespace equant {

ActivationCache::ActivationCache(const Samples& samples, const Context& context, Execution execution)
    : m_context(context.quiet()),
      m_execution(execution),
      m_store(samples.batchCount(), context.memoryBudget / 2),
      m_weights(samples.batchCount()) {
    samples.forEachBatch(m_context, [&](const Batch& batch, size_t index, size_t) {
        m_weights[index] = batch.weight;
        hold(index, batch.feed);
    });
}

void ActivationCache::hold(size_t batch, const Feed& tensors) {
    m_store.put(batch, tensors);
    const std::scoped_lock lock(m_mutex);
    for (const auto& [name, tensor] : tensors) m_held[name] = tensor.type();
}

std::vector<ValueInfo> ActivationCache::held() const {
    std::vector<ValueInfo> values;
    for (const auto& [name, type] : m_held) values.push_back({name, type});
    return values;
}

NameSet ActivationCache::readAhead(const Graph& graph) const {
    NameSet names;
    for (const Node& node : graph.nodes) {
        if (m_passed.contains(node.outputs.front())) continue;
        for (std::string& name : node.reads()) names.insert(std::move(name));
    }
    return names;
}

void ActivationCache::advance(const Graph& graph, const Names& wanted, const NameSet& keep) {
    Names missing;
    std::ranges::copy_if(wanted, std::back_inserter(missing), [&](const std::string& name) { return !holds(name); });
    Graph stretch = graph.extract(missing, held());
    for (const Node& node : stretch.nodes) {
        // Weights that nodes compute, and values that are no tensors, are computed again by each stretch.
        const Names reads = node.reads();
        const bool isConstant =
            std::ranges::all_of(reads, [&](const std::string& name) { return graph.constants.contains(name); });
        if (!isConstant && graph.info(node.outputs.front()).isTensor)
            m_passed.insert(node.outputs.begin(), node.outputs.end());
    }
    NameSet needed = readAhead(graph);
    needed.insert(keep.begin(), keep.end());
    needed.insert(wanted.begin(), wanted.end());
    for (const Node& node : stretch.nodes) {
        for (const std::string& name : node.outputs) {
            if (m_passed.contains(name) && needed.contains(name) && !stretch.isOutput(name))
                stretch.outputs.push_back({name});
        }
    }
    if (!missing.empty()) compute(stretch);
    // The inputs always stay, so that a tensor that was dropped can be computed again.
    std::erase_if(m_held, [&](const auto& entry) {
        if (needed.contains(entry.first) || graph.isInput(entry.first) || entry.first == kNoiseSeed) return false;
        m_store.erase(entry.first);
        return true;
    });
}

Feed ActivationCache::get(size_t batch, Names names) const {
    names.emplace_back(kNoiseSeed);
    return m_store.get(batch, names);
}

void ActivationCache::compute(const Graph& stretch) {
    const Names inputs = stretch.inputNames();
    const Session session(stretch, m_execution, m_context.backend);
    m_context.forEach(batchCount(),
                      [&](size_t batch, size_t) { hold(batch, session.run(get(batch, inputs), m_context.stop)); });
}

void ActivationCache::update(const std::string& name, const std::function<Tensor(const Tensor&)>& change) {
    if (!holds(name)) return;
    m_context.forEach(batchCount(),
                      [&](size_t batch, size_t) { m_store.put(batch, {{name, change(get(batch, {name}).at(name))}}); });
}

}  // namespace equant
