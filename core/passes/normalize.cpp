#include "core/passes/normalize.h"

#include "core/graph/layer.h"
#include "core/graph/node_writer.h"
#include "core/graph/opset.h"
#include "core/passes/fold_affine.h"
#include "core/passes/fold_constants.h"
#include "core/passes/plain_operators.h"

#include <cmath>

namespace equant {
namespace {

/// Rewrites `alpha·op(A)·B + beta·C` so that the Gemm itself has no transA, alpha or beta, and at most a 1-D constant
/// bias. Constant folding and foldAffine take the new nodes back in wherever they can.
void spellOutGemms(Graph& graph) {
    NameSource names(graph);
    std::vector<Node> nodes;
    const auto add = [&](const std::string& op, const std::string& wish, Names inputs) {
        nodes.push_back({names.fresh(wish), op, std::move(inputs), {names.fresh(wish + "_output")}});
        return nodes.back().output();
    };
    for (Node node : graph.nodes) {
        const DataType type = graph.info(node.input(1)).type;
        if (!node.is("Gemm") || Layer::of(graph, node) || type != DataType::Float) {
            nodes.push_back(std::move(node));
            continue;
        }
        for (const auto& [key, slot] : {std::pair("alpha", 1), std::pair("beta", 2)}) {
            if (const float factor = node.attribute(key, 1.F); factor != 1 && !node.input(slot).empty()) {
                const std::string constant = names.fresh(node.name + "/" + key);
                graph.constants[constant] = Tensor::scalar(factor);
                node.inputs[slot] = add("Mul", node.name + "/times_" + key, {node.input(slot), constant});
            }
            node.attributes.erase(key);
        }
        if (node.integer("transA") != 0) node.inputs[0] = add("Transpose", node.name + "/transpose", {node.input(0)});
        node.attributes.erase("transA");
        const std::string bias = node.input(2);
        node.inputs.resize(2);
        nodes.push_back(node);
        if (bias.empty()) continue;
        nodes.back().outputs = {names.fresh(node.name + "/product")};
        add("Add", node.name + "/add_bias", {nodes.back().output(), bias});
        nodes.back().outputs = node.outputs;
    }
    graph.nodes = std::move(nodes);
}

void foldPadding(Graph& graph) {
    const GraphIndex index(graph);
    for (Node& conv : graph.nodes) {
        const Node* pad = conv.is("Conv") ? index.producer(conv.input(0)) : nullptr;
        const Tensor* amounts = pad != nullptr && pad->is("Pad") ? graph.constant(pad->input(1)) : nullptr;
        if (amounts == nullptr || amounts->size() < 6 || !pad->input(3).empty()) continue;
        if (pad->attribute<std::string>("mode", "constant") != "constant" ||
            (!pad->input(2).empty() && graph.scalar(pad->input(2)) != 0.F))
            continue;
        const Shape all = amounts->toIntegers();
        const size_t rank = all.size() / 2;
        Shape pads = conv.attribute("pads", Shape(2 * (rank - 2)));
        const bool onlySpatial =
            all[0] == 0 && all[1] == 0 && all[rank] == 0 && all[rank + 1] == 0 && std::ranges::min(all) >= 0;
        if (!onlySpatial || pads.size() != 2 * (rank - 2) ||
            conv.attribute<std::string>("auto_pad").starts_with("SAME"))
            continue;
        for (size_t i = 0; i < pads.size(); ++i) pads[i] += all[i + (i < rank - 2 ? 2 : 4)];
        conv.attributes.erase("auto_pad");
        conv.attributes["pads"] = pads;
        conv.inputs[0] = pad->input(0);
    }
}

bool hasConstantOperand(const Graph& graph, const Node* node, std::string_view op, float value) {
    const auto slot = node != nullptr && node->is(op) ? constantOperand(graph, *node) : std::nullopt;
    if (!slot || (op == "Div" && *slot == 0) || graph.constants.at(node->input(*slot)).rank() > 1) return false;
    return std::abs(graph.scalar(node->input(*slot)).value_or(0) - value) <= 2e-7F * value;
}

/// `x · Clip(x + 3, 0, 6) / 6` and HardSwish both become `x · HardSigmoid(x)`, which takes two passes over memory.
void spellHardSwishOneWay(Graph& graph) {
    const GraphIndex index(graph);
    NameSource names(graph);
    std::vector<Node> gates;
    const auto rewrite = [&](Node& last, const std::string& x) {
        gates.push_back({names.fresh(last.name + "/gate"),
                         "HardSigmoid",
                         {x},
                         {names.fresh(last.name + "/gate_output")},
                         {{"alpha", 1.F / 6}}});
        last.op = "Mul";
        last.inputs = {x, gates.back().output()};
    };
    for (Node& last : graph.nodes) {
        if (last.is("HardSwish")) rewrite(last, std::string(last.input(0)));
        if (!hasConstantOperand(graph, &last, "Div", 6) && !hasConstantOperand(graph, &last, "Mul", 1.F / 6)) continue;
        const Node* product = index.producer(last.input(1 - *constantOperand(graph, last)));
        for (size_t side = 0; product != nullptr && product->is("Mul") && side < 2; ++side) {
            const Node* clip = index.producer(product->input(side));
            if (clip == nullptr || !clip->is("Clip") || graph.scalar(clip->input(1)) != 0.F ||
                graph.scalar(clip->input(2)) != 6.F)
                continue;
            const Node* shifted = index.producer(clip->input(0));
            const std::string x = product->input(1 - side);
            if (hasConstantOperand(graph, shifted, "Add", 3) && std::ranges::count(shifted->inputs, x) == 1)
                rewrite(last, x);
        }
    }
    graph.nodes.insert(graph.nodes.begin(), gates.begin(), gates.end());
    graph.sort();
}

/// Where ONNX Runtime changes the layout around a Resize, it takes the scales or sizes to be for all axes.
bool respellResizeAxes(const Graph& graph, const Node& node, NodeWriter& writer) {
    const auto rank =
        node.is("Resize") && node.attributes.contains("axes") ? graph.rankOf(node.input(0)) : std::nullopt;
    if (!rank || node.attribute<std::string>("keep_aspect_ratio_policy", "stretch") != "stretch" ||
        node.attribute<std::string>("coordinate_transformation_mode") == "tf_crop_and_resize")
        return false;
    const size_t slot = node.input(3).empty() ? 2 : 3;
    const std::string unchanged =
        slot == 2 ? writer.constant(Tensor::list(std::vector<float>(*rank, 1))) : writer.add("Shape", {node.input(0)});
    Names inputs(slot + 1);
    inputs[0] = node.input(0);
    inputs[slot] =
        writer.add("ScatterElements", {unchanged, writer.integers(node.attribute<Shape>("axes")), node.input(slot)});
    NodeWriter::Attributes attributes = node.attributes;
    attributes.erase("axes");
    writer.finish("Resize", std::move(inputs), std::move(attributes));
    return true;
}

/// ONNX Runtime cannot run a quantized AveragePool that has this attribute, even when it says nothing.
void dropIdleDilations(Graph& graph) {
    for (Node& node : graph.nodes) {
        if (node.is("AveragePool") && elementCount(node.attribute<Shape>("dilations")) == 1)
            node.attributes.erase("dilations");
    }
}

}  // namespace

void unshareParameters(Graph& graph) {
    const GraphIndex index(graph);
    NameSource names(graph);
    for (Node& node : graph.nodes) {
        for (size_t slot = 1; isWeightedOp(node) && slot < node.inputs.size(); ++slot) {
            std::string& name = node.inputs[slot];
            if (graph.constant(name) == nullptr || (index.soleConsumer(name) != nullptr && name != node.inputs[0]))
                continue;
            const Tensor value = graph.constants.at(name);
            name = names.fresh(name);
            graph.constants[name] = value;
        }
    }
}

void normalize(Graph& graph) {
    if (graph.opset() > 0) convertOpset(graph, std::clamp(graph.opset(), kWorkingOpset, kNewestOpset));
    foldConstants(graph);
    if (widenHalfPrecision(graph)) inferShapes(graph);
    if (spellOutFusedLayers(graph)) {
        inferShapes(graph);
        foldConstants(graph);
    }
    const size_t before = graph.nodes.size();
    spellOutGemms(graph);
    NameSource names(graph);
    respellNodes(graph, names, respellResizeAxes);
    if (graph.nodes.size() != before) foldConstants(graph);
    foldPadding(graph);
    spellHardSwishOneWay(graph);
    dropIdleDilations(graph);
    graph.prune();
    unshareParameters(graph);
    inferShapes(graph);
    foldAffine(graph);
    inferShapes(graph);
}

}  // namespace equant
