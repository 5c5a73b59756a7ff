#include "core/graph/old_operators.h"

#include "core/graph/node_writer.h"

#include <algorithm>

namespace equant {
namespace {

/// Before opset 13 it picks one value among all axes from its own on.
bool respellHardmax(const Node& node, NodeWriter& writer) {
    const std::string rows = writer.add("Flatten", {node.input(0)}, {{"axis", node.integer("axis", 1)}});
    const std::string picked = writer.add("Hardmax", {rows}, {{"axis", int64_t(1)}});
    writer.finish("Reshape", {picked, writer.add("Shape", {node.input(0)})});
    return true;
}

std::optional<Tensor> constantOrConstantNode(const Graph& graph, const std::string& name) {
    if (const Tensor* value = graph.constant(name)) return *value;
    for (const Node& node : graph.nodes) {
        if (node.is("Constant") && node.output() == name) return node.attribute<Tensor>("value");
    }
    return {};
}

/// In opset 10 a nearest Resize rounds down along the axes that grow, and up along those that shrink. Later opsets have
/// one rule for all axes.
bool respellNearestResize(const Graph& graph, const Node& node, NodeWriter& writer) {
    if (node.attribute<std::string>("mode", "nearest") != "nearest") return false;
    const std::optional<Tensor> known = constantOrConstantNode(graph, node.input(1));
    const bool isKnown = known && known->type() == DataType::Float;
    if (isKnown && std::ranges::all_of(known->floats(), [](float scale) { return scale >= 1; })) return false;
    const std::string one = writer.constant(Tensor::scalar(1.F));
    const std::string shrunk = writer.add("Resize", {node.input(0), writer.add("Min", {node.input(1), one})},
                                          {{"mode", std::string(kResizeRoundsUp)}});
    writer.finish("Resize", {shrunk, writer.add("Max", {node.input(1), one})}, node.attributes);
    return true;
}

/// Before opset 21 its scale and bias are for each group, as those of InstanceNormalization are for each channel.
bool respellGroupNormalization(const Node& node, NodeWriter& writer) {
    const std::string groups =
        writer.add("Reshape", {node.input(0), writer.integers({0, node.integer("num_groups"), -1})});
    const std::string normalized = writer.add("InstanceNormalization", {groups, node.input(1), node.input(2)},
                                              {{"epsilon", node.attribute("epsilon", 1e-5F)}});
    writer.finish("Reshape", {normalized, writer.add("Shape", {node.input(0)})});
    return true;
}

/// Operators of ONNX's early days, which ONNX Runtime runs only before opset 10.
bool respellExperimental(const Node& node, NodeWriter& writer) {
    const auto number = [&](const char* key, float fallback) {
        return writer.constant(Tensor::scalar(node.attribute(key, fallback)));
    };
    const auto times = [&](const char* key) { return writer.add("Mul", {node.input(0), number(key, 1)}); };
    if (node.is("ImageScaler")) {
        const auto bias = node.attribute<std::vector<float>>("bias", {0});
        writer.finish("Add", {times("scale"), writer.constant(Tensor({std::ssize(bias), 1, 1}, bias))});
    } else if (node.is("Affine")) {
        writer.finish("Add", {times("alpha"), number("beta", 0)});
    } else if (node.is("Scale")) {
        writer.finish("Mul", {node.input(0), number("scale", 1)});
    } else if (node.is({"ScaledTanh", "ParametricSoftplus"})) {
        writer.finish("Mul",
                      {writer.add(node.is("ScaledTanh") ? "Tanh" : "Softplus", {times("beta")}), number("alpha", 1)});
    } else {
        return false;
    }
    return true;
}

}  // namespace

void respellChangedOperators(Graph& graph, int64_t version) {
    const int64_t from = graph.opset();
    const auto crosses = [&](int64_t change) { return from < change && version >= change; };
    NameSource names(graph);
    respellNodes(graph, names, [&](const Graph& scope, const Node& node, NodeWriter& writer) {
        if (node.is("Hardmax") && crosses(13)) return respellHardmax(node, writer);
        if (node.is("Resize") && crosses(11)) return respellNearestResize(scope, node, writer);
        if (node.is("GroupNormalization") && crosses(21)) return respellGroupNormalization(node, writer);
        return crosses(10) && respellExperimental(node, writer);
    });
}

}  // namespace equant
