#include "core/quant/residual_norms.h"

#include "core/graph/opset.h"

#include <set>

namespace equant {
namespace {

struct RmsNorm {
    std::string input;
    std::string gains;
    float epsilon = 0;
};

bool averagesLastAxis(const Graph& graph, const Node& mean) {
    const Tensor* axes = graph.constant(mean.input(1));
    return mean.integer("keepdims", 1) == 1 &&
           (axes != nullptr ? axes->toIntegers() : mean.attribute<Shape>("axes")) == Shape{-1};
}

/// The one that ends in `last`: x / √(mean(x²) + ε) · gains.
std::optional<RmsNorm> normEndingIn(const Graph& graph, const GraphIndex& index, const Node& last) {
    const auto before = [&](const Node* node, size_t slot, std::string_view op) {
        const Node* found = node != nullptr ? index.producer(node->input(slot)) : nullptr;
        return found != nullptr && found->is(op) && index.soleConsumer(found->output()) == node ? found : nullptr;
    };
    const Tensor* gains = last.is("Mul") ? graph.constant(last.input(1)) : nullptr;
    if (gains == nullptr || gains->rank() != 1 || gains->size() < 2 || gains->type() != DataType::Float) return {};
    const Node* quotient = before(&last, 0, "Div");
    const Node* padded = before(before(quotient, 1, "Sqrt"), 0, "Add");
    const Node* mean = before(padded, 0, "ReduceMean");
    const Node* square = before(mean, 0, "Pow");
    if (square == nullptr || square->input(0) != quotient->input(0) || graph.scalar(square->input(1)) != 2 ||
        !averagesLastAxis(graph, *mean))
        return {};
    const std::optional<float> epsilon = graph.scalar(padded->input(1));
    return epsilon ? std::optional(RmsNorm{square->input(0), last.input(1), *epsilon}) : std::nullopt;
}

}  // namespace

void fuseResidualNorms(Graph& graph) {
    const GraphIndex index(graph);
    NameSet normalized;
    std::map<const Node*, Node> fused;
    std::set<const Node*> replaced;
    for (const Node& node : graph.nodes) {
        const auto norm = normEndingIn(graph, index, node);
        if (!norm) continue;
        // A sum that joins a branch to what an earlier normalization read has two operands of one shape.
        const Node* sum = index.producer(norm->input);
        const bool isResidual = sum != nullptr && sum->is("Add") && normalized.contains(sum->input(0)) &&
                                graph.constant(sum->input(1)) == nullptr;
        if (!normalized.insert(norm->input).second || !isResidual) continue;
        fused[sum] = {sum->name,
                      "SkipSimplifiedLayerNormalization",
                      {sum->input(0), sum->input(1), norm->gains},
                      {node.output(), "", "", sum->output()},
                      {{"epsilon", norm->epsilon}},
                      kRuntimeDomain};
        replaced.insert(&node);
    }
    std::vector<Node> nodes;
    for (const Node& node : graph.nodes) {
        if (!replaced.contains(&node)) nodes.push_back(fused.contains(&node) ? fused.at(&node) : node);
    }
    graph.nodes = std::move(nodes);
    graph.prune();
}

}  // namespace equant
