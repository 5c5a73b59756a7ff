#include "core/train/training_placement.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

constexpr Message kUnknownTrainingType{
    "unknown-training-type", "training.byType names %1, but the model has no such operator.", "Did you mean %2?"};

/// What is a layer in Paddle. Arithmetic and reshaping are functions there, and get no quantizer.
bool isComputingLayer(const Node& node) {
    return node.is({"Relu",
                    "Clip",
                    "LeakyRelu",
                    "PRelu",
                    "Elu",
                    "Selu",
                    "Gelu",
                    "Sigmoid",
                    "Tanh",
                    "HardSigmoid",
                    "HardSwish",
                    "Softplus",
                    "Mish",
                    "Softmax",
                    "LogSoftmax",
                    "MaxPool",
                    "AveragePool",
                    "GlobalAveragePool",
                    "GlobalMaxPool",
                    "BatchNormalization",
                    "InstanceNormalization",
                    "LayerNormalization"});
}

Scheme likePaddle(Scheme scheme) {
    scheme.symmetric = true;
    scheme.narrow = true;
    scheme.rounding = Rounding::HalfAway;
    return scheme;
}

}  // namespace

QuantizerChoice quantizersOf(const Node& node, const TrainingOptions& options) {
    if (const auto named = options.byName.find(node.name); named != options.byName.end()) return named->second;
    const auto typed = options.byType.find(node.op);
    return typed != options.byType.end() ? typed->second : options.quantizers;
}

Plan placeLikePaddle(const Graph& graph, const Target& target, const PlacementOptions& options) {
    Plan plan;
    for (const Node& node : graph.nodes) {
        const auto layer = Layer::of(graph, node);
        const bool readsFloats =
            !graph.constants.contains(node.input(0)) && graph.info(node.input(0)).type == DataType::Float;
        if (!layer && !(isComputingLayer(node) && readsFloats)) continue;
        NodePlan planned{.role = layer ? Role::Weighted : Role::Integer};
        if (options.activations != Precision::Float && !options.floatTensors.contains(node.input(0))) {
            planned.inputs = {0};
            plan.addGroup(node.input(0), likePaddle(target.activationScheme(options.activations)));
        }
        if (layer && options.weights != Precision::Float) {
            planned.weights = fitWeights(
                graph.constants.at(layer->weight),
                {.scheme = likePaddle(target.weightScheme(options.weights)),
                 .pairAxis = options.weights == Precision::Int8 ? pairAxisFor(graph, node, target) : std::nullopt});
            const OperatorRule* rule = target.rule(node.op);
            planned.floatBias = rule != nullptr && rule->floatBias;
        }
        plan.nodes[node.name] = std::move(planned);
    }
    return plan;
}

void removeUnwantedQuantizers(const Graph& graph, Plan& plan, const TrainingOptions& options) {
    for (const auto& [name, choice] : options.byName) std::ignore = graph.node(name);
    Names types;
    for (const Node& node : graph.nodes) types.push_back(node.op);
    for (const auto& [type, choice] : options.byType) {
        if (!contains(types, type)) throw Error(failure(kUnknownTrainingType, type, closestTo(type, types)));
    }
    for (const Node& node : graph.nodes) {
        const auto entry = plan.nodes.find(node.name);
        if (entry == plan.nodes.end()) continue;
        NodePlan& planned = entry->second;
        const QuantizerChoice choice = quantizersOf(node, options);
        const bool keepsWeights = planned.weights && choice.weights != QuantizerKind::None;
        if (choice.activations == QuantizerKind::None && !keepsWeights) {
            planned.active = false;
        } else if (choice.activations == QuantizerKind::None) {
            planned.inputs.clear();
            planned.outputs.clear();
            planned.fused.clear();
        } else if (!keepsWeights) {
            planned.weights.reset();
            planned.refinedWeights = {};
        }
    }
}

}  // namespace equant
