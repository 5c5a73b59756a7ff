#include "core/graph/layer.h"
#include "core/base/text.h"

#include "core/graph/opset.h"

#include <algorithm>
#include <cmath>

namespace equant {
namespace {

std::vector<float> channelRanges(const Layer& layer, const Graph& graph, bool ofOutputs) {
    std::vector<float> ranges(ofOutputs ? layer.outputs() : layer.inputs());
    layer.forEachRun(graph.constants.at(layer.weight).floats(), [&](auto run, size_t output, size_t input) {
        float& range = ranges[ofOutputs ? output : input];
        for (const float value : run) range = std::max(range, std::abs(value));
    });
    return ranges;
}

void scaleWeights(const Layer& layer, Graph& graph, std::span<const float> factors, bool ofOutputs) {
    Tensor& weight = graph.constants.at(layer.weight);
    std::vector<float> values = weight.toFloats();
    layer.forEachRun(std::span(values), [&](auto run, size_t output, size_t input) {
        for (float& value : run) value *= factors[ofOutputs ? output : input];
    });
    weight = Tensor(weight.shape(), std::move(values));
}

/// The layers that a walk through the graph meets before any other.
NameSet layersMetFirst(const Graph& graph, bool backwards) {
    NameSet met;
    NameSet reached;
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
        const Node& node = graph.nodes[backwards ? graph.nodes.size() - 1 - i : i];
        Names from = node.reads();
        Names to = node.outputs;
        if (backwards) std::swap(from, to);
        const bool isReached =
            std::ranges::any_of(from, [&](const std::string& name) { return reached.contains(name); });
        if (isWeightedOp(node) && !isReached) met.insert(node.name);
        if ((isWeightedOp(node) || isReached) && !node.is({"Shape", "Size"})) reached.insert(to.begin(), to.end());
    }
    return met;
}

}  // namespace

NameSet firstLayersOf(const Graph& graph) { return layersMetFirst(graph, false); }
NameSet lastLayersOf(const Graph& graph) { return layersMetFirst(graph, true); }

std::vector<size_t> weightSlotsOf(const Node& node) {
    if (node.is({"LSTM", "GRU", "RNN"})) return {1, 2};
    if (node.is("Einsum") && node.inputs.size() == 2) return {0, 1};
    const bool isAttention =
        node.domain == kRuntimeDomain && isOneOf(node.op, {"Attention", "PackedAttention", "LongformerAttention"});
    return isAttention ? std::vector<size_t>{1} : std::vector<size_t>();
}

Names layersQuantizedIn(const Graph& graph) {
    NameSet dequantized;
    Names layers;
    for (const Node& node : graph.nodes) {
        if (node.is("DequantizeLinear")) dequantized.insert(node.output());
        if (isWeightedOp(node) && dequantized.contains(node.input(1))) layers.push_back(node.name);
    }
    return layers;
}

std::optional<Layer> Layer::of(const Graph& graph, const Node& node) {
    const Tensor* weight = isWeightedOp(node) ? graph.constant(node.input(1)) : nullptr;
    if (weight == nullptr || weight->type() != DataType::Float || weight->size() == 0) return {};
    const bool isMatrix = node.is({"Gemm", "MatMul"});
    if (isMatrix ? weight->rank() != 2 : weight->rank() < 3) return {};
    Layer layer{.weight = node.input(1),
                .bias = node.input(2),
                .rows = size_t(weight->shape()[0]),
                .columns = size_t(weight->shape()[1]),
                .kernel = AxisView::of(weight->shape(), 1).inner,
                .groups = size_t(node.integer("group", 1)),
                .rowsAreOutputs = node.is("Conv") || node.integer("transB") != 0,
                .channelAxis = node.is("MatMul") ? -1 : 1};
    if (layer.groups == 0 || layer.rows % layer.groups != 0 || node.integer("transA") != 0) return {};
    if (node.attribute("alpha", 1.F) != 1 || node.attribute("beta", 1.F) != 1) return {};
    if (const Tensor* bias = graph.constant(layer.bias);
        !layer.bias.empty() && (bias == nullptr || bias->shape() != Shape{int64_t(layer.outputs())})) {
        return {};
    }
    return layer;
}

std::vector<float> Layer::outputRanges(const Graph& graph) const { return channelRanges(*this, graph, true); }
std::vector<float> Layer::inputRanges(const Graph& graph) const { return channelRanges(*this, graph, false); }

std::vector<float> Layer::biasValues(const Graph& graph) const {
    return bias.empty() ? std::vector<float>(outputs()) : graph.constants.at(bias).toFloats();
}

void Layer::scaleOutputs(Graph& graph, std::span<const float> factors) const {
    scaleWeights(*this, graph, factors, true);
    if (!bias.empty()) graph.constants[bias] = scaledAlong(graph.constants.at(bias), 0, factors);
}

void Layer::scaleInputs(Graph& graph, std::span<const float> factors) const {
    scaleWeights(*this, graph, factors, false);
}

void shiftBias(Graph& graph, const std::string& nodeName, std::span<const float> shift, NameSource& names) {
    Node& node = graph.node(nodeName);
    const GraphIndex index(graph);
    const auto store = [&](std::string& slot, std::vector<float> values) {
        std::ranges::transform(values, shift, values.begin(), std::plus());
        if (index.soleConsumer(slot) == nullptr) slot = names.fresh(nodeName + "/bias");
        graph.constants[slot] = Tensor::list(std::move(values));
    };
    if (!node.is("MatMul")) {
        node.inputs.resize(3);
        return store(node.inputs[2], Layer::of(graph, node).value().biasValues(graph));
    }
    const Node* next = index.soleConsumer(node.output());
    if (const auto slot = next != nullptr && next->is("Add") ? constantOperand(graph, *next) : std::nullopt) {
        if (const Tensor& bias = graph.constants.at(next->inputs[*slot]); bias.shape() == Shape{std::ssize(shift)}) {
            return store(graph.node(next->name).inputs[*slot], bias.toFloats());
        }
    }
    Node add{names.fresh(nodeName + "/add_bias"), "Add", {names.fresh(node.output() + "/unbiased"), ""}, node.outputs};
    store(add.inputs[1], std::vector<float>(shift.size()));
    node.outputs = {add.inputs[0]};
    graph.nodes.insert(graph.nodes.begin() + (&node - graph.nodes.data()) + 1, std::move(add));
}

bool seesWholeInputEverywhere(const Node& node) {
    if (node.is("ConvTranspose")) return false;
    const auto pads = node.attribute<Shape>("pads");
    const auto kernel = node.attribute<Shape>("kernel_shape", {0});
    const bool padsItself = node.attribute<std::string>("auto_pad").starts_with("SAME") && elementCount(kernel) != 1;
    return !padsItself && std::ranges::all_of(pads, [](int64_t pad) { return pad == 0; });
}

std::optional<std::vector<float>> perChannelValues(const Tensor& constant, int rank, int axis, size_t channels) {
    if (constant.type() != DataType::Float || constant.rank() > rank) return {};
    if (constant.size() == 1) return std::vector<float>(channels, constant.floats()[0]);
    const int own = constant.rank() - (axis < 0 ? -axis : rank - axis);
    if (own < 0 || constant.size() != channels || constant.shape()[own] != int64_t(channels)) return {};
    return constant.toFloats();
}

Tensor perChannelTensor(std::vector<float> values, int rank, int axis) {
    Shape shape(axis < 0 ? -axis : rank - axis, 1);
    shape[0] = std::ssize(values);
    return {std::move(shape), std::move(values)};
}

std::optional<size_t> constantOperand(const Graph& graph, const Node& node) {
    const Tensor* first = graph.constant(node.input(0));
    const Tensor* second = graph.constant(node.input(1));
    if (node.inputs.size() != 2 || (first == nullptr) == (second == nullptr)) return {};
    if ((first != nullptr ? first : second)->type() != DataType::Float) return {};
    return first != nullptr ? 0 : 1;
}

uint64_t countMacs(const Graph& graph, const Node& node) {
    if (!isWeightedOp(node)) return 0;
    // A transposed convolution applies its kernel once for each input element, the others for each output element.
    auto positions = graph.info(node.is("ConvTranspose") ? node.input(0) : node.output()).shape;
    const auto operand = graph.info(node.input(1)).shape;
    if (!positions || positions->empty() || !operand || operand->size() < 2) return 0;
    if (positions->front() < 0) positions->front() = 1;
    Shape factors = *positions;
    if (node.is({"Conv", "ConvTranspose"})) {
        factors.insert(factors.end(), operand->begin() + 1, operand->end());
    } else {
        factors.push_back((*operand)[operand->size() - (node.integer("transB") != 0 ? 1 : 2)]);
    }
    uint64_t macs = 1;
    for (const int64_t factor : factors) macs *= std::max<int64_t>(factor, 0);
    return macs;
}

}  // namespace equant
