#include "core/graph/opset.h"

#include "core/base/diagnostic.h"
#include "core/graph/proto.h"

#include <onnx/shape_inference/implementation.h>
#include <onnx/version_converter/convert.h>

namespace equant {
namespace {

constexpr Message kCannotConvert{"cannot-convert-opset", "It cannot be converted from opset %1 to %2: %3",
                                 "Export the model again with opset %2."};

/// Shape inference reads the values of small constants, such as a Reshape's target, but never those of weights.
constexpr size_t kLargestReadConstant = 1024;

Graph withoutWeights(const Graph& graph) {
    Graph light = graph;
    for (const auto& [name, value] : graph.constants) {
        if (value.size() <= kLargestReadConstant) continue;
        light.inputs.push_back(graph.info(name));
        light.constants.erase(name);
    }
    return light;
}

int64_t irVersionFor(int64_t opset) {
    constexpr std::array<std::pair<int64_t, int64_t>, 6> firstOpsets{
        {{25, 13}, {24, 12}, {23, 11}, {21, 10}, {19, 9}, {15, 8}}};
    for (const auto& [first, irVersion] : firstOpsets) {
        if (opset >= first) return irVersion;
    }
    return 7;
}

/// Makes up for what ONNX's converter leaves undone, in bodies too.
void finishConversion(Graph& graph, int64_t from, NameSource& names, const std::map<std::string, Opaque>& rests) {
    for (Node& node : graph.nodes) {
        if (node.name.empty()) node.name = names.fresh(node.op);
        if (rests.contains(node.name)) node.rest = rests.at(node.name);
        if (from < 11 && node.is("Resize")) {
            // Opset 11 changed the defaults, and the converter does not spell out the old behaviour.
            node.attributes["coordinate_transformation_mode"] = std::string("asymmetric");
            node.attributes["nearest_mode"] = std::string("floor");
        }
        for (auto& [key, value] : node.attributes) {
            if (auto* body = std::get_if<std::shared_ptr<const Graph>>(&value)) {
                Graph finished = **body;
                finishConversion(finished, from, names, rests);
                *body = std::make_shared<const Graph>(std::move(finished));
            }
        }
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

void convertOpset(Graph& graph, int64_t version) {
    const int64_t from = graph.opset();
    if (from == version) return;
    Graph converted;
    try {
        onnx::ModelProto model = onnx::version_conversion::ConvertVersion(toProto(withoutWeights(graph)), int(version));
        converted = ProtoReader().readModel(model);
    } catch (const std::exception& error) {
        throw Error(failure(kCannotConvert, from, version, error.what()).in(graph.file));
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
