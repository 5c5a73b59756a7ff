#include "core/export/target_check.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/quant/pairs.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kControlFlowRefused{
    "target-control-flow", "The target '%1' cannot run a %2.",
    "Export the model with the branch fixed or the loop unrolled, or choose another target."};
constexpr Message kOpsetRefused{"target-opset", "The target '%1' reads opsets up to %2, but this model needs opset %3.",
                                "Export the model with an older opset, or choose another target."};
constexpr Message kScaleRefused{
    "target-scale",
    "The target '%1' refuses this scale: it must be positive, finite and, where the target says so, a power of two."};
constexpr Message kZeroPointRefused{"target-zero-point", "The target '%1' takes only symmetric quantizers here."};
constexpr Message kTypeRefused{"target-type", "The target '%1' does not take values of type %2 here.",
                               "Choose another width for this node."};
constexpr Message kPairsOverflow{"target-pairs",
                                 "Its weights could overflow on a CPU without VNNI, which the target '%1' rules out.",
                                 "Choose the target 'ort-u8', or 'ort-vnni' for CPUs with VNNI."};
constexpr Message kAxisRefused{"target-axis", "The target '%1' takes only one scale for this tensor."};

bool takesType(const TensorRule& rule, DataType type, bool isWeight) {
    return std::ranges::any_of(rule.precisions, [&](Precision precision) {
        const Precision stored = precision == Precision::Int4 && !isWeight ? Precision::Int8 : precision;
        return Quantizer{{stored, rule.isSigned}}.storage() == type;
    });
}

bool couldOverflow(const Graph& graph, const GraphIndex& index, const Node& layer) {
    const auto sourceOf = [&](size_t slot) {
        const Node* producer = index.producer(layer.input(slot));
        return producer != nullptr && producer->is("DequantizeLinear") ? producer : nullptr;
    };
    const bool isStatic = layer.is({"Conv", "Gemm", "MatMul"}) && sourceOf(0) != nullptr && sourceOf(1) != nullptr;
    if (!isStatic && !layer.is("MatMulInteger")) return false;
    const Tensor* codes = graph.constant(isStatic ? sourceOf(1)->input(0) : layer.input(1));
    if (codes == nullptr || codes->type() != DataType::Int8 || codes->rank() < 2) return false;
    if (layer.is("Conv") && codes->shape()[1] == 1 && codes->shape()[0] == layer.integer("group", 1)) return false;
    const std::string_view bytes = codes->bytes().view;
    int largest = 0;
    forEachPair(codes->shape(), layer.is("Conv") || layer.integer("transB") != 0 ? 1 : 0,
                [&](size_t first, size_t second, size_t) {
                    largest = std::max(largest, std::abs(int8_t(bytes[first]) + int8_t(bytes[second])));
                });
    return float(largest) > kLargestPairSum;
}

std::optional<Diagnostic> breachBy(const Graph& graph, const GraphIndex& index, const Node& node,
                                   const Target& target) {
    const Tensor* scales = graph.constant(node.input(1));
    const Tensor* zeros = graph.constant(node.input(2));
    if (scales == nullptr || zeros == nullptr) return {};
    const auto& readers = index.consumers(node.output());
    if (zeros->type() == DataType::Int32) {
        const auto wantsFloat = [&](const Node* reader) {
            return target.rule(reader->op) == nullptr || target.rule(reader->op)->floatBias;
        };
        return std::ranges::any_of(readers, wantsFloat) ? std::optional(failure(kTypeRefused, target.name, "int32"))
                                                        : std::nullopt;
    }
    const bool isWeight =
        node.attributes.contains("axis") ||
        (graph.constant(node.input(0)) != nullptr && !takesType(target.activations, zeros->type(), false)) ||
        (graph.constant(node.input(0)) != nullptr && !readers.empty() && readers[0]->is({"Conv", "ConvTranspose"}));
    TensorRule rule = isWeight ? target.weights : target.activations;
    rule.isSigned &= !rule.unsignedBlocks || !node.attributes.contains("block_size");
    if (!takesType(rule, zeros->type(), isWeight)) return failure(kTypeRefused, target.name, typeName(zeros->type()));
    if (scales->size() > 1 && target.granularity == Granularity::Tensor) return failure(kAxisRefused, target.name);
    for (const float scale : scales->floats()) {
        int exponent = 0;
        if (!std::isnormal(scale) || scale < 0 || (target.powerOfTwo && std::frexp(scale, &exponent) != 0.5F))
            return failure(kScaleRefused, target.name);
    }
    const bool allZero = zeros->bytes().view.find_first_not_of('\0') == std::string_view::npos;
    return rule.symmetric && rule.isSigned && !allZero ? std::optional(failure(kZeroPointRefused, target.name))
                                                       : std::nullopt;
}

}  // namespace

void requireTargetTakesModel(const Graph& graph, const Target& target) {
    if (target.newestOpset > 0 && graph.opset() > target.newestOpset) {
        throw Error(failure(kOpsetRefused, target.name, target.newestOpset, graph.opset()).in(graph.file));
    }
    for (const Node& node : graph.nodes) {
        if (!target.allowsControlFlow && !node.bodies().empty()) {
            throw Error(failure(kControlFlowRefused, target.name, node.op).in(graph.file).at(node.name));
        }
    }
}

void requireTargetTakesExport(const Graph& lowered, const Target& target, const Graph& source) {
    requireTargetTakesModel(lowered, target);
    const GraphIndex index(lowered);
    // How the source was quantized is its maker's choice.
    const Names layers = layersQuantizedIn(source);
    NameSet given(layers.begin(), layers.end());
    for (const Node& node : source.nodes) {
        if (node.is({"DequantizeLinear", "MatMulInteger"})) given.insert(node.name);
    }
    for (const Node& node : lowered.nodes) {
        if (given.contains(node.name)) continue;
        const auto breach = node.is("DequantizeLinear") ? breachBy(lowered, index, node, target) : std::nullopt;
        if (breach) throw Error(breach->in(lowered.file).at(node.name));
        if (target.weights.boundedPairs && couldOverflow(lowered, index, node))
            throw Error(failure(kPairsOverflow, target.name).in(lowered.file).at(node.name));
    }
}

}  // namespace equant
