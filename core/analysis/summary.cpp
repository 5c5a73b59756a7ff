#include "core/analysis/summary.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/graph/patterns.h"
#include "core/runtime/session.h"

namespace equant {
namespace {

constexpr Message kAlreadyQuantized{"already-quantized", "The model is already quantized: it holds a %1.",
                                    "Start from the float model, or measure this one with 'equant compare'."};
constexpr Message kNotFloat32{"not-float32",
                              "The model computes in %1, but quantization starts from float32 or float16.",
                              "Export it in float32."};
constexpr Message kNoLayers{
    "no-layers", "The model has no layer with weights, such as Conv or MatMul, so there is nothing to quantize."};
constexpr Message kCustomOperator{
    "custom-operator", "The operator %1 is not standard ONNX (%2 in the model). It is kept as it is, in float."};
constexpr Message kLayersInBody{
    "layers-in-body",
    "The weighted layers inside this %1 (%2 of them) get no fixed ranges, because the tensors of a loop cannot be "
    "observed from outside. For ONNX Runtime they get 8-bit weights, and matrix layers may take ranges at run time."};
constexpr Message kRecurrent{
    "recurrent-layers",
    "Its recurrent layers (%1 of them) get no fixed ranges. For ONNX Runtime they get 8-bit weights, and an LSTM may "
    "take ranges at run time."};
constexpr Message kPartlyQuantized{"partly-quantized", "A part of the model is quantized already, and stays as it is."};

struct Census {
    ModelSummary summary;
    std::map<std::string, size_t> custom;
    std::optional<Diagnostic> refusal;
    std::vector<Diagnostic> loops;
    DataType layerType = DataType::Undefined;
    size_t recurrent = 0;
    bool hasFloatLayer = false;

    void add(const Graph& graph) {
        for (const auto& [name, value] : graph.constants)
            summary.parameters += isFloating(value.type()) || value.rank() > 1 ? value.size() : 0;
        for (const Node& node : graph.nodes) add(graph, node);
        for (const auto& [pattern, count] : countPatterns(graph)) summary.blocks[pattern] += count;
    }

    void add(const Graph& graph, const Node& node) {
        const auto value = node.attribute<Tensor>("value");
        if (node.is("Constant") && isFloating(value.type())) summary.parameters += value.size();
        ++summary.nodes;
        ++summary.operators[node.op];
        summary.macs += countMacs(graph, node);
        recurrent += node.is({"LSTM", "GRU", "RNN"}) ? 1 : 0;
        if (!node.domain.empty() && !node.op.starts_with("Fused")) ++custom[node.domain + "." + node.op];
        if (!refusal &&
            (node.op.starts_with("QLinear") || isOneOf(node.op, {"DequantizeLinear", "ConvInteger", "MatMulInteger",
                                                                 "MatMulNBits", "DynamicQuantizeMatMul"}))) {
            refusal = failure(kAlreadyQuantized, node.op).at(node.name);
        }
        // A training tool leaves its weights in float, behind a pair of quantizers.
        const Tensor* simulated = node.is("QuantizeLinear") ? graph.constant(node.input(0)) : nullptr;
        hasFloatLayer |= simulated != nullptr && simulated->rank() > 1;
        const bool isFused =
            node.domain == kRuntimeDomain && isOneOf(node.op, {"FusedConv", "FusedGemm", "FusedMatMul"});
        if (isWeightedOp(node) || isFused || !weightSlotsOf(node).empty()) {
            ++summary.weightedLayers;
            const Tensor* weights = graph.constant(node.input(1));
            hasFloatLayer |= weights != nullptr && isFloating(weights->type());
            const DataType type = graph.info(node.input(1)).type;
            if (layerType != DataType::Float)
                layerType = type == DataType::Undefined || type == DataType::Float16 ? DataType::Float : type;
        }
        for (const auto& body : node.bodies()) {
            add(*body);
            if (!node.is("If") && countLayers(*body) > 0)
                loops.push_back(note(kLayersInBody, node.op, countLayers(*body)).at(node.name));
        }
    }
};

}  // namespace

ModelSummary summarize(const Graph& graph) {
    Census census{{.opset = graph.opset(), .inputs = graph.inputs, .outputs = graph.outputs}};
    census.add(graph);
    std::vector<Diagnostic>& findings = census.summary.findings;
    // Our own exports may keep layers in float on purpose.
    if (census.refusal && (!census.hasFloatLayer || graph.metadata.contains("equant.version"))) {
        findings.push_back(census.refusal->in(graph.file));
    } else if (census.summary.weightedLayers == 0) {
        findings.push_back(failure(kNoLayers).in(graph.file));
    } else if (census.layerType != DataType::Float) {
        findings.push_back(failure(kNotFloat32, typeName(census.layerType)).in(graph.file));
    }
    try {
        requireLoadable(graph);
    } catch (const Error& error) {
        findings.insert(findings.begin(), error.diagnostic());
    }
    if (census.refusal && findings.empty()) findings.push_back(note(kPartlyQuantized));
    findings.insert(findings.end(), census.loops.begin(), census.loops.end());
    for (const auto& [op, count] : census.custom) findings.push_back(note(kCustomOperator, op, count));
    if (census.recurrent > 0) findings.push_back(note(kRecurrent, census.recurrent));
    return std::move(census.summary);
}

}  // namespace equant
