#include "core/passes/fold_affine.h"

#include "core/graph/layer.h"
#include "core/graph/twins.h"

#include <cmath>

namespace equant {
namespace {

struct Affine {
    std::vector<float> gain;
    std::vector<float> offset;
};

std::optional<Affine> batchNormAffine(const Graph& graph, const Node& node, size_t channels) {
    std::vector<std::span<const float>> parameters;
    for (size_t slot = 1; slot <= 4; ++slot) {
        const Tensor* values = graph.constant(node.input(slot));
        if (values == nullptr || values->type() != DataType::Float || values->size() != channels) return {};
        parameters.push_back(values->floats());
    }
    if (node.outputs.size() > 1 || node.integer("training_mode") != 0) return {};
    Affine affine;
    for (size_t c = 0; c < channels; ++c) {
        const double gain = parameters[0][c] / std::sqrt(double(parameters[3][c]) + node.attribute("epsilon", 1e-5F));
        affine.gain.push_back(float(gain));
        affine.offset.push_back(float(parameters[1][c] - gain * parameters[2][c]));
    }
    return affine;
}

std::optional<Affine> affineOf(const Graph& graph, const Node& node, int rank, size_t channels) {
    if (node.is("BatchNormalization")) return batchNormAffine(graph, node, channels);
    const auto slot = node.is({"Add", "Sub", "Mul", "Div"}) ? constantOperand(graph, node) : std::nullopt;
    if (!slot || (*slot == 0 && node.is({"Sub", "Div"}))) return {};
    auto values = perChannelValues(graph.constants.at(node.inputs[*slot]), rank, 1, channels);
    if (!values) return {};
    for (float& value : *values) {
        if (node.is("Sub")) value = -value;
        if (node.is("Div")) value = 1 / value;
    }
    if (node.is({"Add", "Sub"})) return Affine{std::vector<float>(channels, 1), *values};
    return Affine{*values, std::vector<float>(channels)};
}

bool isFinite(const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

void foldAffine(Graph& graph) {
    const GraphIndex index(graph);
    NameSource names(graph);
    const NameSet tied = tiedLayers(graph);
    NameSet folded;
    for (Node& node : graph.nodes) {
        if (!Layer::of(graph, node) || (node.is("MatMul") && graph.rankOf(node.input(0)) != 2)) continue;
        while (const Node* next = index.soleConsumer(node.output())) {
            const Layer layer = Layer::of(graph, node).value();
            const auto affine = affineOf(graph, *next, graph.constants.at(layer.weight).rank(), layer.outputs());
            if (!affine || !isFinite(affine->gain) || !isFinite(affine->offset)) break;
            const bool scales = std::ranges::count(affine->gain, 1.F) < std::ssize(affine->gain);
            if (scales && tied.contains(node.name)) break;
            if (scales) layer.scaleOutputs(graph, affine->gain);
            if (node.is("MatMul")) node.op = "Gemm";
            shiftBias(graph, node.name, affine->offset, names);
            node.outputs = next->outputs;
            folded.insert(next->name);
        }
    }
    std::erase_if(graph.nodes, [&](const Node& node) { return folded.contains(node.name); });
    graph.prune();
}

}  // namespace equant
