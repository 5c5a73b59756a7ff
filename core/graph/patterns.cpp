#include "core/graph/patterns.h"

#include "core/base/text.h"
#include "core/graph/layer.h"

#include <cmath>

namespace equant {
namespace {

/// Scaling, masking and reshaping take no more nodes than this.
constexpr int kLongestDetour = 6;

bool multipliesTwoTensors(const Graph& graph, const Node* node) {
    return node != nullptr && node->is("MatMul") && graph.constant(node->input(0)) == nullptr &&
           graph.constant(node->input(1)) == nullptr;
}

const Node* scoresBefore(const Graph& graph, const GraphIndex& index, const std::string& tensor, int steps) {
    const Node* node = index.producer(tensor);
    if (multipliesTwoTensors(graph, node)) return node;
    if (node == nullptr || steps == 0 ||
        !node->is({"Add", "Sub", "Mul", "Div", "Where", "Reshape", "Cast", "Max", "Tanh"}))
        return nullptr;
    for (const std::string& input : node->inputs) {
        if (const Node* found = scoresBefore(graph, index, input, steps - 1)) return found;
    }
    return nullptr;
}

const Node* mixBehind(const Graph& graph, const GraphIndex& index, const std::string& tensor, int steps) {
    for (const Node* reader : index.consumers(tensor)) {
        if (multipliesTwoTensors(graph, reader)) return reader;
        if (steps == 0 || !reader->is({"Reshape", "Transpose", "Cast", "Where", "Mul", "Div"})) continue;
        if (const Node* found = mixBehind(graph, index, reader->output(), steps - 1)) return found;
    }
    return nullptr;
}

/// The producer of one of the node's operands, if it is one of `ops`.
const Node* operandFrom(const GraphIndex& index, const Node* node, std::initializer_list<std::string_view> ops) {
    if (node == nullptr) return nullptr;
    for (const std::string& input : node->inputs) {
        if (const Node* producer = index.producer(input); producer != nullptr && producer->is(ops)) return producer;
    }
    return nullptr;
}

/// A spelled-out pattern is known by one node: a normalization by the root of its variance, GELU by its Erf or Tanh.
std::string_view patternMarkedBy(const Graph& graph, const GraphIndex& index, const Node& node) {
    if (isOneOf(node.op, {"LayerNormalization", "SkipLayerNormalization", "EmbedLayerNormalization"}))
        return "LayerNorm";
    if (node.op == "RMSNormalization" || node.op.ends_with("SimplifiedLayerNormalization")) return "RMSNorm";
    if (node.op.ends_with("Gelu")) return "GELU";
    if (node.op.ends_with("Attention")) return "attention";
    if (node.is("Erf") && operandFrom(index, &node, {"Div", "Mul"}) != nullptr) return "GELU";
    if (const Node* product = node.is("Tanh") ? operandFrom(index, &node, {"Mul"}) : nullptr) {
        constexpr float kRootOfTwoOverPi = 0.79788F;
        const auto slot = constantOperand(graph, *product);
        if (slot && std::abs(graph.scalar(product->input(*slot)).value_or(0) - kRootOfTwoOverPi) < 1e-3F) return "GELU";
    }
    const Node* mean =
        node.is("Sqrt") ? operandFrom(index, operandFrom(index, &node, {"Add"}), {"ReduceMean"}) : nullptr;
    const Node* square = operandFrom(index, mean, {"Pow", "Mul"});
    if (square == nullptr) return {};
    return operandFrom(index, square, {"Sub"}) != nullptr ? "LayerNorm" : "RMSNorm";
}

}  // namespace

std::vector<Attention> findAttention(const Graph& graph, const GraphIndex& index) {
    std::vector<Attention> found;
    for (const Node& node : graph.nodes) {
        if (!node.is("Softmax")) continue;
        const Attention attention{scoresBefore(graph, index, node.input(0), kLongestDetour), &node,
                                  mixBehind(graph, index, node.output(), kLongestDetour)};
        if (attention.scores != nullptr && attention.mix != nullptr) found.push_back(attention);
    }
    return found;
}

std::map<std::string, size_t> countPatterns(const Graph& graph) {
    const GraphIndex index(graph);
    std::map<std::string, size_t> counts;
    for (const Node& node : graph.nodes) {
        if (const std::string_view pattern = patternMarkedBy(graph, index, node); !pattern.empty())
            ++counts[std::string(pattern)];
    }
    if (const size_t spelledOut = findAttention(graph, index).size(); spelledOut > 0) counts["attention"] += spelledOut;
    return counts;
}

}  // namespace equant
