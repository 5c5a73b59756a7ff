#include "core/graph/opset.h"

#include "core/base/diagnostic.h"
#include "core/graph/old_operators.h"
#include "core/graph/proto.h"

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>
#include <onnx/version_converter/convert.h>

namespace equant {
namespace {

constexpr Message kCannotConvert{"cannot-convert-opset", "It cannot be converted from opset %1 to %2: %3",
                                 "Export the model again with opset %2."};

constexpr const char* kHiddenDomain = "equant.hidden";

/// Shape inference reads the values of small constants, such as a Reshape's target, but never those of weights.
constexpr size_t kLargestReadConstant = 1024;

Graph withoutWeights(const Graph& graph) {
    Graph light = graph;
    // A default may be overridden, so no shape follows from it.
    for (ValueInfo& input : light.inputs) input.fallback = {};
    for (const auto& [name, value] : graph.constants) {
        if (value.size() <= kLargestReadConstant) continue;
        light.inputs.push_back(graph.info(name));
        light.constants.erase(name);
    }
    return light;
}

/// ONNX Runtime has operators in the standard domain that ONNX lacks, or lacks in this opset. The converter stops at
/// those, but lets other domains pass.
void hideUnknownOperators(Graph& graph, int64_t opset) {
    for (Node& node : graph.nodes) {
        if (node.domain.empty() && onnx::OpSchemaRegistry::Schema(node.op, int(opset)) == nullptr)
            node.domain = kHiddenDomain;
        changeBodies(node, [&](Graph& body) { hideUnknownOperators(body, opset); });
    }
}

/// The converter's messages begin with the place in its own source.
std::string reasonIn(std::string_view message) {
    constexpr std::string_view kMark = "failed: ";
    const size_t mark = message.find(kMark);
    return std::string(mark == std::string_view::npos ? message : message.substr(mark + kMark.size()));
}

/// Makes up for what ONNX's converter leaves undone, in bodies too.
void finishConversion(Graph& graph, int64_t from, NameSource& names, const std::map<std::string, Opaque>& rests) {
    for (Node& node : graph.nodes) {
        if (node.name.empty()) node.name = names.fresh(node.op);
        if (rests.contains(node.name)) node.rest = rests.at(node.name);
        if (node.domain == kHiddenDomain) node.domain.clear();
        if (from < 11 && node.is("Resize")) {
            // Opset 11 changed the defaults, and the converter does not spell out the old behaviour.
            const bool roundsUp = node.attribute<std::string>("mode") == kResizeRoundsUp;
            if (roundsUp) node.attributes["mode"] = std::string("nearest");
            node.attributes["coordinate_transformation_mode"] = std::string("asymmetric");
            node.attributes["nearest_mode"] = std::string(roundsUp ? "ceil" : "floor");
        }
        changeBodies(node, [&](Graph& body) { finishConversion(body, from, names, rests); });
    }
}

}  // namespace

void inferShapes(Graph& graph) {
    Graph light = withoutWeights(graph);
    // Declared shapes are often stale. They count only behind operators that ONNX does not know.
    for (const Node& node : graph.nodes) {
        if (!node.domain.empty()) continue;
        for (const std::string& name : node.outputs) light.values.erase(name);
    }
    light.outputs.clear();
    onnx::ModelProto model = toProto(light);
    try {
        onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(),
                                           onnx::ShapeInferenceOptions(false, 0, true));
    } catch (const std::exception&) {
        return;  // shapes are a help, not a need; ONNX Runtime reports a model that really is broken
    }
    graph.values.clear();
    for (const auto& proto : model.graph().value_info()) {
        ValueInfo value = ProtoReader::readValue(proto);
        if (!value.shape && graph.isOutput(value.name)) continue;
        for (std::string& axis : value.axisNames) {
            if (axis.starts_with("unk__")) axis.clear();
        }
        graph.values[value.name] = std::move(value);
    }
}

int64_t irVersionFor(int64_t opset) {
    constexpr std::array<std::pair<int64_t, int64_t>, 6> firstOpsets{
        {{25, 13}, {24, 12}, {23, 11}, {21, 10}, {19, 9}, {15, 8}}};
    for (const auto& [first, irVersion] : firstOpsets) {
        if (opset >= first) return irVersion;
    }
    return 7;
}

void convertOpset(Graph& graph, int64_t version) {
    const int64_t from = graph.opset();
    if (from == version) return;
    respellChangedOperators(graph, version);
    Graph light = withoutWeights(graph);
    hideUnknownOperators(light, from);
    light.opsets[kHiddenDomain] = 1;
    Graph converted;
    try {
        onnx::ModelProto model = onnx::version_conversion::ConvertVersion(toProto(light), int(version));
        converted = ProtoReader().readModel(model);
    } catch (const std::exception& error) {
        throw Error(failure(kCannotConvert, from, version, reasonIn(error.what())).in(graph.file));
    }
    std::map<std::string, Opaque> rests;
    for (const Node& node : graph.nodes) rests[node.name] = node.rest;
    graph.nodes = std::move(converted.nodes);
    graph.constants.merge(converted.constants);
    NameSource names(graph);
    finishConversion(graph, from, names, rests);
    graph.opsets[""] = version;
    graph.irVersion = std::max(graph.irVersion, irVersionFor(version));
    graph.sort();
    inferShapes(graph);
}

}  // namespace equant
