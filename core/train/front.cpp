#include "core/train/front.h"

#include "core/base/text.h"

namespace equant {

Front::Front(const Graph& graph, const Stacks& stacks, uint64_t budget, const Context& context)
    : m_graph(graph), m_context(context.quiet()), m_store(stacks.size(), budget) {
    m_context.forEach(size(), [&](size_t stack, size_t) { m_store.put(stack, stacks[stack].feed); });
    for (const ValueInfo& input : graph.inputs) m_held[input.name] = input.type;
}

Graph Front::pieceFor(const Names& wanted) const {
    std::vector<ValueInfo> given;
    for (const auto& [name, type] : m_held) {
        given.push_back(m_graph.info(name));
        given.back().type = type;
    }
    return m_graph.extract(wanted, given);
}

void Front::advance(const Names& wanted, const std::function<Graph(const Graph&)>& transform, Execution execution) {
    Names missing = wanted;
    std::erase_if(missing, [&](const std::string& name) { return m_held.contains(name); });
    if (missing.empty()) return;
    const Graph piece = transform ? transform(pieceFor(missing)) : pieceFor(missing);
    const Session session(piece, execution, m_context.backend);
    const Names inputs = piece.inputNames();
    m_context.forEach(
        size(), [&](size_t stack, size_t) { m_store.put(stack, session.run(get(stack, inputs), m_context.stop)); });
    for (const auto& [name, tensor] : get(0, missing)) m_held[name] = tensor.type();
}

void Front::keepOnly(const Names& names) {
    std::erase_if(m_held, [&](const auto& entry) {
        if (contains(names, entry.first) || m_graph.isInput(entry.first)) return false;
        m_store.erase(entry.first);
        return true;
    });
}

}  // namespace equant
