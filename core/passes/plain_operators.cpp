#include "core/passes/plain_operators.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/node_writer.h"
#include "core/graph/opset.h"

#include <numeric>

namespace equant {
namespace {

/// The layer keeps its name, so that the user finds it.
bool spellOutActivation(Graph& graph, const Node& fused, NodeWriter& writer, NameSource& names) {
    const auto activation = fused.attribute<std::string>("activation");
    if (!isOneOf(activation, {"", "Relu", "Tanh", "Sigmoid", "LeakyRelu", "Clip", "HardSigmoid"})) return false;
    auto parameters = fused.attribute("activation_params", std::vector{fused.attribute("activation_alpha", 0.01F),
                                                                       fused.attribute("activation_beta", 0.F)});
    parameters.resize(2);
    Node layer{fused.name,
               fused.op.substr(std::string_view("Fused").size()),
               fused.inputs,
               {names.fresh(fused.name + "/sum")},
               fused.attributes};
    std::erase_if(layer.attributes, [](const auto& attribute) { return attribute.first.starts_with("activation"); });
    layer.inputs.resize(fused.input(2).empty() ? 2 : 3);
    graph.nodes.push_back(layer);
    Names operands{fused.input(3).empty() ? layer.output() : writer.add("Add", {layer.output(), fused.input(3)})};
    NodeWriter::Attributes attributes;
    if (activation == "Clip")
        operands.insert(operands.end(), {writer.constant(Tensor::scalar(parameters[0])),
                                         writer.constant(Tensor::scalar(parameters[1]))});
    if (isOneOf(activation, {"LeakyRelu", "HardSigmoid"})) attributes["alpha"] = parameters[0];
    if (activation == "HardSigmoid") attributes["beta"] = parameters[1];
    writer.add(activation.empty() ? "Identity" : activation, operands, attributes);
    graph.nodes.back().outputs = fused.outputs;
    return true;
}

bool spellOutProduct(const Graph& graph, const Node& fused, NodeWriter& writer) {
    if (fused.integer("transBatchA") != 0 || fused.integer("transBatchB") != 0) return false;
    Names operands = fused.inputs;
    for (const auto& [key, slot] : {std::pair("transA", 0), std::pair("transB", 1)}) {
        if (fused.integer(key) != 0 && graph.rankOf(fused.input(slot)).value_or(0) < 2) return false;
    }
    for (const auto& [key, slot] : {std::pair("transA", 0), std::pair("transB", 1)}) {
        if (fused.integer(key) == 0) continue;
        Shape order(graph.rankOf(fused.input(slot)).value());
        std::iota(order.begin(), order.end(), 0);
        std::swap(order.back(), order[order.size() - 2]);
        operands[slot] = writer.add("Transpose", {operands[slot]}, {{"perm", order}});
    }
    if (const float alpha = fused.attribute("alpha", 1.F); alpha != 1)
        operands[1] = writer.add("Mul", {operands[1], writer.constant(Tensor::scalar(alpha))});
    writer.finish("MatMul", operands);
    return true;
}

/// As in "btd,df->btf" or "...d,fd->...f".
bool spellOutEinsum(const Graph& graph, const Node& node, NodeWriter& writer) {
    auto equation = node.attribute<std::string>("equation");
    std::erase(equation, ' ');
    const size_t comma = equation.find(',');
    if (node.inputs.size() != 2 || graph.constant(node.input(1)) == nullptr || comma == 0 ||
        comma == std::string::npos || equation.find("->") != comma + 3)
        return false;
    const char summed = equation[comma - 1];
    const bool isTurned = equation[comma + 2] == summed;
    const char kept = equation[isTurned ? comma + 1 : comma + 2];
    const std::string rest = equation.substr(0, comma - 1);
    if ((!isTurned && equation[comma + 1] != summed) || equation.substr(comma + 5) != rest + kept ||
        rest.find_first_of({summed, kept}) != std::string::npos)
        return false;
    writer.finish("MatMul", {node.input(0), isTurned ? writer.add("Transpose", {node.input(1)}) : node.input(1)});
    return true;
}

bool holdsHalfLayer(const Graph& graph) {
    const auto isHalf = [](const auto& constant) {
        return constant.second.type() == DataType::Float16 && constant.second.rank() > 1;
    };
    return std::ranges::any_of(graph.constants, isHalf) || anyNode(graph, [&](const Node& node) {
               return std::ranges::any_of(
                   node.bodies(), [&](const auto& body) { return std::ranges::any_of(body->constants, isHalf); });
           });
}

void widenInside(Graph& graph, bool isBody) {
    const auto widen = [](Tensor& value) {
        if (value.type() == DataType::Float16) value = value.cast(DataType::Float);
    };
    graph.values.clear();
    for (auto& [name, value] : graph.constants) widen(value);
    for (Node& node : graph.nodes) {
        for (auto& [key, attribute] : node.attributes) {
            if (auto* tensor = std::get_if<Tensor>(&attribute)) widen(*tensor);
            if (isOneOf(key, {"to", "dtype"}) && node.integer(key) == int64_t(DataType::Float16))
                attribute = int64_t(DataType::Float);
        }
        changeBodies(node, [](Graph& body) { widenInside(body, true); });
    }
    for (std::vector<ValueInfo>* ports : {&graph.inputs, &graph.outputs}) {
        for (ValueInfo& port : *ports) {
            if (isBody && port.type == DataType::Float16)
                port = {port.name, DataType::Float, port.shape, port.axisNames};
        }
    }
}

}  // namespace

bool spellOutFusedLayers(Graph& graph) {
    if (!anyNode(graph, [](const Node& node) {
            return (node.domain == kRuntimeDomain && node.op.starts_with("Fused")) || node.is("Einsum");
        }))
        return false;
    NameSource names(graph);
    respellNodes(graph, names, [&](const Graph& scope, const Node& node, NodeWriter& writer) {
        if (node.is("Einsum")) return spellOutEinsum(scope, node, writer);
        if (node.domain != kRuntimeDomain) return false;
        if (isOneOf(node.op, {"FusedConv", "FusedGemm"}))
            return spellOutActivation(writer.graph(), node, writer, names);
        return node.op == "FusedMatMul" && spellOutProduct(scope, node, writer);
    });
    return true;
}

bool widenHalfPrecision(Graph& graph) {
    if (!holdsHalfLayer(graph)) return false;
    NameSource names(graph);
    std::map<std::string, std::string> renaming;
    std::vector<Node> casts;
    for (const bool isInput : {true, false}) {
        for (const ValueInfo& port : isInput ? graph.inputs : graph.outputs) {
            if (port.type != DataType::Float16 || renaming.contains(port.name)) continue;
            const std::string wide = renaming[port.name] = names.fresh(port.name + "/float32");
            casts.push_back({names.fresh(port.name + "/cast"),
                             "Cast",
                             {isInput ? port.name : wide},
                             {isInput ? wide : port.name},
                             {{"to", int64_t(isInput ? DataType::Float : DataType::Float16)}}});
        }
    }
    graph = renamedGraph(std::move(graph), renaming);
    widenInside(graph, false);
    graph.nodes.insert(graph.nodes.end(), casts.begin(), casts.end());
    graph.sort();
    return true;
}

}  // namespace equant
