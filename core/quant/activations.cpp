#include "core/quant/activations.h"

#include "core/graph/layer.h"

namespace equant {
namespace {

bool staysWithinOneTensor(const Node& node) {
    return node.is({"Add", "Sub", "Mul",        "Div",       "Pow",       "Sqrt",        "Reciprocal", "Exp",  "Log",
                    "Neg", "Abs", "Erf",        "Tanh",      "Sigmoid",   "HardSigmoid", "Softplus",   "Clip", "Relu",
                    "Max", "Min", "ReduceMean", "ReduceSum", "ReduceMax", "ReduceL2",    "Expand",     "Cast"});
}

bool isFloatActivation(const Graph& graph, const std::string& tensor) {
    const DataType type = graph.info(tensor).type;
    return !tensor.empty() && graph.constant(tensor) == nullptr &&
           (type == DataType::Float || type == DataType::Undefined);
}

/// Where Sigmoid, Tanh and their like are within about 1e-4 of their limits.
constexpr float kSigmoidReach = 10;
constexpr float kTanhReach = 5;

Range usefulRangeFor(const Graph& graph, const GraphIndex& index, const Node& node, const std::string& tensor) {
    const Range all = Range::unbounded();
    if (const auto slot = node.is("Mul") ? constantOperand(graph, node) : std::nullopt) {
        const float smallest = Range::of(graph.constants.at(node.inputs[*slot]).floats()).min;
        return smallest > 0 ? usefulRange(graph, index, node.output()).withZero().scaled(1 / smallest) : all;
    }
    if (node.is("Mul")) {
        // x * gate(x) vanishes where the gate has closed.
        const Node* gate = index.producer(node.input(node.input(0) == tensor ? 1 : 0));
        const bool isOwnGate = gate != nullptr && gate->is({"Sigmoid", "HardSigmoid"}) && gate->input(0) == tensor;
        return isOwnGate ? Range{usefulRangeFor(graph, index, *gate, tensor).min, all.max} : all;
    }
    if (node.input(0) != tensor) return all;
    if (node.is({"Relu", "Clip"})) return passRange(graph, node).value_or(all);
    if (node.is("Sigmoid")) return {-kSigmoidReach, kSigmoidReach};
    if (node.is("Tanh")) return {-kTanhReach, kTanhReach};
    if (node.is("HardSwish")) return {-3, all.max};
    if (node.is("Gelu")) return {-kTanhReach, all.max};
    if (const float alpha = node.attribute("alpha", 0.2F); node.is("HardSigmoid") && alpha > 0) {
        const float beta = node.attribute("beta", 0.5F);
        return {-beta / alpha, (1 - beta) / alpha};
    }
    return all;
}

}  // namespace

std::optional<Range> passRange(const Graph& graph, const Node& node) {
    const Range all = Range::unbounded();
    if (node.is("Relu")) return Range{0, all.max};
    if (node.is("Min") && constantOperand(graph, node) == 1) {
        return Range{all.min, Range::of(graph.constants.at(node.input(1)).floats()).min};
    }
    if (!node.is("Clip")) return {};
    const auto low = node.input(1).empty() ? all.min : graph.scalar(node.input(1));
    const auto high = node.input(2).empty() ? all.max : graph.scalar(node.input(2));
    return low && high && *low <= *high ? std::optional(Range{*low, *high}) : std::nullopt;
}

bool clampsAlike(const Quantizer& quantizer, Range passed) {
    return Range{quantizer.fake(passed.min), quantizer.fake(passed.max)} == quantizer.range();
}

NameSet spelledOutNodes(const Graph& graph) {
    const GraphIndex index(graph);
    // For each tensor that is a function of one other tensor: that tensor, and the nodes on the way.
    std::unordered_map<std::string, std::string> roots;
    const auto rootOf = [&](const std::string& tensor) { return roots.contains(tensor) ? roots[tensor] : tensor; };
    const auto lineOf = [&](std::string tensor) {
        Names line{tensor};
        while (roots.contains(tensor)) {
            const Names& inputs = index.producer(tensor)->inputs;
            tensor =
                *std::ranges::find_if(inputs, [&](const std::string& name) { return isFloatActivation(graph, name); });
            line.push_back(tensor);
        }
        return line;
    };
    NameSet inside;
    for (const Node& node : graph.nodes) {
        const bool followsReduction = node.is({"Reshape", "Unsqueeze"}) && roots.contains(node.input(0));
        if (!staysWithinOneTensor(node) && !followsReduction) continue;
        Names operands;
        std::ranges::copy_if(node.inputs, std::back_inserter(operands),
                             [&](const std::string& name) { return isFloatActivation(graph, name); });
        if (operands.empty() || operands.size() > 2 || rootOf(operands.front()) != rootOf(operands.back())) continue;
        if (operands.size() == 2) {
            // Only what lies behind the point where the two branches part is inside.
            Names left = lineOf(operands[0]);
            Names right = lineOf(operands[1]);
            while (!left.empty() && !right.empty() && left.back() == right.back()) {
                left.pop_back();
                right.pop_back();
            }
            left.insert(left.end(), right.begin(), right.end());
            for (const std::string& tensor : left) inside.insert(index.producer(tensor)->name);
            inside.insert(node.name);
        }
        roots[node.output()] = rootOf(operands[0]);
    }
    return inside;
}

Range possibleRange(const Graph& graph, const GraphIndex& index, const std::string& tensor) {
    const Node* producer = index.producer(tensor);
    if (producer == nullptr) return Range::unbounded();
    if (producer->is({"Sigmoid", "HardSigmoid", "Softmax"})) return {0, 1};
    if (producer->is("Tanh")) return {-1, 1};
    if (producer->is({"Reshape", "Transpose", "MaxPool", "Cast"}))
        return possibleRange(graph, index, producer->input(0));
    return producer->is({"Relu", "Clip"}) ? passRange(graph, *producer).value_or(Range::unbounded())
                                          : Range::unbounded();
}

Range usefulRange(const Graph& graph, const GraphIndex& index, const std::string& tensor) {
    Range useful;
    for (const Node* reader : index.consumers(tensor))
        useful = useful.united(usefulRangeFor(graph, index, *reader, tensor));
    return useful.empty() || graph.isOutput(tensor) ? Range::unbounded() : useful;
}

}  // namespace equant
