#include "core/graph/dependence.h"

#include "core/base/text.h"
#include "core/graph/layer.h"

#include <ranges>

namespace equant {
namespace {

/// Up to so many whole numbers for each sample are a step, a length or a size. More are data, unless their number
/// varies.
constexpr size_t kMostCounters = 4;

bool isBounded(const Node& node) {
    return node.op.ends_with("Norm") || (node.op.ends_with("Normalization") && !node.is("BatchNormalization")) ||
           node.is({"Sin",
                    "Cos",
                    "Sigmoid",
                    "HardSigmoid",
                    "Tanh",
                    "Softmax",
                    "Erf",
                    "Sign",
                    "Equal",
                    "Less",
                    "LessOrEqual",
                    "Greater",
                    "GreaterOrEqual",
                    "Not",
                    "And",
                    "Or",
                    "IsNaN",
                    "IsInf",
                    "OneHot",
                    "ConstantOfShape",
                    "EyeLike",
                    "LSTM",
                    "GRU",
                    "RNN",
                    "RandomNormalLike",
                    "RandomUniformLike"});
}

/// The inputs whose values reach the output, and not those that only say where.
Names valuesReadBy(const Graph& graph, const Node& node) {
    if (node.is({"Shape", "Size"})) return {};
    if (node.is("Where")) return {node.input(1), node.input(2)};
    if (node.op.starts_with("Scatter")) return {node.input(0), node.input(2)};
    if (node.op.starts_with("Gather") || node.op.starts_with("Reduce") ||
        node.is({"Slice", "Reshape", "Expand", "Tile", "Squeeze", "Unsqueeze", "Split", "Pad", "Resize", "TopK",
                 "Trilu", "CumSum", "GridSample", "RoiAlign", "Compress", "Clip", "CastLike"}))
        return {node.input(0)};
    Names read = node.reads();
    if (!node.domain.empty() || !node.bodies().empty() || node.is({"Attention", "RotaryEmbedding"}))
        std::erase_if(read, [&](const std::string& name) { return !isFloating(graph.info(name).type); });
    return read;
}

bool countsSomething(const ValueInfo& input) {
    if ((input.type != DataType::Int64 && input.type != DataType::Int32) ||
        lowerCase(input.name).find("mask") != std::string::npos)
        return false;
    if (!input.shape || input.shape->size() < 2) return true;
    const auto ofSample = std::span(*input.shape).subspan(1);
    const bool isOpen = std::ranges::min(ofSample) < 0;
    return isOpen ? ofSample.size() == 1 || lowerCase(input.name).find("pos") != std::string::npos
                  : elementCount(ofSample) <= kMostCounters;
}

/// Whether one of the axes that a constant operand lists is known to be open. The batch's does not count.
bool isOpenAlong(const Graph& graph, const std::string& tensor, const std::string& axes, bool ifUnknown) {
    const auto shape = graph.info(tensor).shape;
    if (!shape || shape->empty() || graph.constant(axes) == nullptr) return ifUnknown;
    return std::ranges::any_of(graph.constants.at(axes).toIntegers(), [&](int64_t axis) {
        const size_t own = size_t(axis + std::ssize(*shape)) % shape->size();
        return own > 0 && (*shape)[own] < 0;
    });
}

/// Takes each tensor to grow as some power of a length. Dividing one such value by another then ends the growth, so a
/// mean, a share or a normalization needs no rule of its own.
class Powers {
public:
    explicit Powers(const Graph& graph) : m_graph(graph), m_index(graph) {
        for (const ValueInfo& input : graph.inputs) all[input.name] = countsSomething(input) ? 1 : 0;
        for (const Node& node : graph.nodes) {
            const double power = behind(node);
            for (const std::string& output : node.outputs) all[output] = output.empty() ? 0 : power;
        }
    }

    std::unordered_map<std::string, double> all;

private:
    double behind(const Node& node) {
        const double first = all[node.input(0)];
        const double second = all[node.input(1)];
        if (isBounded(node)) return 0;
        if (node.is({"Shape", "Size", "NonZero"})) return 1;
        const Node* source = node.is("Gather") ? m_index.producer(node.input(0)) : nullptr;
        if (source != nullptr && source->is("Shape") && source->attributes.empty())
            return isOpenAlong(m_graph, source->input(0), node.input(1), true) ? 1 : 0;
        if (node.is({"CumSum", "ReduceSum"}))
            return first + (isOpenAlong(m_graph, node.input(0), node.input(1), node.is("CumSum")) ? 1 : 0);
        if (node.is("Mul") || isWeightedOp(node)) return first + second;
        if (node.is("Div")) return first - second;
        if (node.is("Reciprocal")) return -first;
        if (node.is("Sqrt")) return first / 2;
        if (node.is("Pow") && m_graph.constant(node.input(1)) != nullptr)
            return first * m_graph.constants.at(node.input(1)).toFloats().at(0);
        std::optional<double> largest;
        for (const std::string& name : valuesReadBy(m_graph, node))
            largest = std::max(largest, std::optional(all[name]));
        return largest.value_or(0);
    }

    const Graph& m_graph;
    GraphIndex m_index;
};

}  // namespace

NameSet fixedTensors(const Graph& graph) {
    NameSet fixed;
    for (const auto& [name, value] : graph.constants) fixed.insert(name);
    for (const Node& node : graph.nodes) {
        const Names reads = node.reads();
        if (!reads.empty() && !node.op.starts_with("Random") &&
            std::ranges::all_of(reads, [&](const std::string& name) { return fixed.contains(name); }))
            fixed.insert(node.outputs.begin(), node.outputs.end());
    }
    return fixed;
}

NameSet growingTensors(const Graph& graph) {
    NameSet growing;
    for (const Powers powers(graph); const auto& [name, power] : powers.all) {
        if (power > 1e-6) growing.insert(name);
    }
    return growing;
}

NameSet exactTensors(const Graph& graph) {
    NameSet exact;
    for (const Node& node : graph.nodes | std::views::reverse) {
        const auto to = DataType(node.integer("to"));
        if (node.is({"Sin", "Cos", "Floor", "Ceil", "Round", "Mod"}) ||
            (node.is("Cast") && (to == DataType::Int64 || to == DataType::Int32)))
            exact.insert(node.input(0));
        if (node.is({"GridSample", "RoiAlign"})) exact.insert(node.input(1));
        if (node.outputs.empty() || !exact.contains(node.output()) || isWeightedOp(node) || isBounded(node) ||
            node.is({"ArgMax", "ArgMin", "TopK", "NonZero", "NonMaxSuppression"}))
            continue;
        for (std::string& name : valuesReadBy(graph, node)) exact.insert(std::move(name));
    }
    exact.erase("");
    return exact;
}

}  // namespace equant
