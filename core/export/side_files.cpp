#include "core/export/side_files.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/quant/weights.h"

#include <bit>

namespace equant {
namespace {

constexpr Message kCacheNeedsInt8{"cache-needs-int8",
                                  "A calibration cache describes only 8-bit integers, but '%1' is %2.",
                                  "Export in the qdq format."};

constexpr Message kNameBreaksLine{"name-breaks-line",
                                  "The name of the input or output '%1' holds a line break, which a calibration cache "
                                  "cannot hold.",
                                  "Rename it in the model, or export in the qdq format."};

constexpr size_t kLongestNcnnName = 200;

/// The cache has a line for each tensor.
std::string cacheName(const std::string& name) {
    std::string safe = name;
    std::ranges::replace_if(safe, [](char c) { return uint8_t(c) < ' '; }, '_');
    return safe == name ? name : fmt::format("{}.{:04x}", safe, uint16_t(hashBytes(name)));
}

Graph withCacheNames(const Graph& model) {
    std::map<std::string, std::string> renaming;
    for (const Node& node : model.nodes) {
        for (const std::string& name : node.outputs) {
            if (cacheName(name) != name && !model.isOutput(name)) renaming[name] = cacheName(name);
        }
    }
    return renaming.empty() ? model : renamedGraph(model, renaming);
}

/// ncnn's files split at blanks, and its table takes any key with "_param_" in it for a line of weights.
std::string ncnnName(const std::string& name) {
    std::string safe = name.substr(0, kLongestNcnnName);
    std::ranges::replace_if(safe, [](char c) { return uint8_t(c) <= ' '; }, '_');
    for (size_t at = safe.find("_param_"); at != std::string::npos; at = safe.find("_param_")) safe[at] = '.';
    return safe == name ? name : fmt::format("{}.{:04x}", safe, uint16_t(hashBytes(name)));
}

/// The tensors that the exported model quantizes, in graph order.
std::vector<std::pair<std::string, Quantizer>> quantizedTensors(const Graph& graph, const Plan& plan) {
    std::vector<std::pair<std::string, Quantizer>> found;
    NameSet seen;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr) continue;
        for (const std::string& tensor : planned->tensorsOf(node)) {
            const auto quantizer = plan.quantizer(tensor);
            if (quantizer && seen.insert(tensor).second) found.emplace_back(tensor, *quantizer);
        }
    }
    return found;
}

std::string tensorRtCache(const Graph& graph, const Plan& plan) {
    std::string text = "TRT-100000-EntropyCalibration2\n";
    for (const auto& [name, quantizer] : quantizedTensors(graph, plan)) {
        if (quantizer.scheme.precision != Precision::Int8)
            throw Error(failure(kCacheNeedsInt8, name, nameOf(quantizer.scheme.precision)));
        if (cacheName(name) != name && (graph.isInput(name) || graph.isOutput(name)))
            throw Error(failure(kNameBreaksLine, name));
        if (graph.constant(name) == nullptr)
            text += fmt::format("{}: {:08x}\n", cacheName(name), std::bit_cast<uint32_t>(quantizer.scales[0]));
    }
    return text;
}

std::string ncnnTable(const Graph& graph, const Plan& plan) {
    std::string weightLines;
    std::string inputLines;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        const auto input = plan.quantizer(node.input(0));
        if (planned == nullptr || !planned->weights || !input) continue;
        const Layer layer = Layer::of(graph, node).value();
        const std::vector<float>& scales = planned->weights->scales;
        const size_t step = layer.groups > 1 ? layer.outputs() / layer.groups : 1;
        weightLines += ncnnName(node.name) + "_param_0 ";
        for (size_t channel = 0; channel < layer.outputs(); channel += step)
            weightLines += fmt::format("{:.9f} ", 1 / double(scales[channel % scales.size()]));
        weightLines += "\n";
        inputLines += fmt::format("{} {:.9f} \n", ncnnName(node.name), 1 / double(input->scales[0]));
    }
    return weightLines + inputLines;
}

/// QNN counts codes from 0 and adds a negative offset: x = (code + offset) * scale.
int64_t qnnOffset(const Quantizer& quantizer, size_t index) {
    const int bits = bitsOf(quantizer.scheme.precision);
    return -(quantizer.zeroPoints[index] + (quantizer.scheme.isSigned ? int64_t(1) << (bits - 1) : 0));
}

void addEncoding(Json& list, const std::string& name, const Quantizer& quantizer) {
    Json offsets = Json::array();
    for (size_t i = 0; i < quantizer.scales.size(); ++i) offsets.push_back(qnnOffset(quantizer, i));
    list.push_back({{"name", name},
                    {"enc_type", quantizer.axis ? "PER_CHANNEL" : "PER_TENSOR"},
                    {"dtype", "INT"},
                    {"bw", bitsOf(quantizer.scheme.precision)},
                    {"is_sym", quantizer.scheme.symmetric},
                    {"scale", quantizer.scales},
                    {"offset", offsets}});
}

void addLegacyEncoding(Json& object, const std::string& name, const Quantizer& quantizer) {
    const int bits = bitsOf(quantizer.scheme.precision);
    for (size_t i = 0; i < quantizer.scales.size(); ++i) {
        const double scale = quantizer.scales[i];
        const int64_t offset = qnnOffset(quantizer, i);
        object[name].push_back({{"dtype", "int"},
                                {"bitwidth", bits},
                                {"is_symmetric", quantizer.scheme.symmetric ? "True" : "False"},
                                {"scale", scale},
                                {"offset", offset},
                                {"min", double(offset) * scale},
                                {"max", double((1 << bits) - 1 + offset) * scale}});
    }
}

std::string qnnEncodings(const Graph& graph, const Plan& plan, bool legacy) {
    const auto add = legacy ? addLegacyEncoding : addEncoding;
    Json activations = legacy ? Json::object() : Json::array();
    Json parameters = activations;
    Json excluded = Json::array();
    Json arguments{{"activation_bitwidth", 8},
                   {"param_bitwidth", 8},
                   {"dtype", "int"},
                   {"is_symmetric", true},
                   {"per_channel_quantization", false},
                   {"quant_scheme", "post_training_tf_enhanced"}};
    for (const auto& [name, quantizer] : quantizedTensors(graph, plan)) {
        add(graph.constant(name) != nullptr ? parameters : activations, name, quantizer);
        arguments["activation_bitwidth"] = bitsOf(quantizer.scheme.precision);
    }
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.node(node.name);
        if (planned != nullptr && !planned->active) excluded.push_back(node.name);
        if (planned == nullptr || !planned->active || !planned->weights) continue;
        add(parameters, node.input(1), *planned->weights);
        arguments["param_bitwidth"] = bitsOf(planned->weights->scheme.precision);
        if (planned->weights->axis) arguments["per_channel_quantization"] = true;
    }
    Json file{{"version", legacy ? "0.6.1" : "1.0.0"},
              {"activation_encodings", activations},
              {"param_encodings", parameters},
              {"quantizer_args", arguments}};
    if (!legacy) file["excluded_layers"] = excluded;
    return printJson(file);
}

}  // namespace

std::string sideExtension(ExportFormat format) {
    return std::array{"", "", ".cache", ".table", ".encodings", ".encodings"}.at(size_t(format));
}

Graph floatModelFor(const Graph& graph, const Plan& plan, ExportFormat format) {
    Graph model = graph;
    NameSource names(model);
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr) continue;
        if (planned->weights) model.constants[node.input(1)] = planned->weights->fake(weightsOf(graph, node, *planned));
        if (!planned->biasShift.empty()) shiftBias(model, node.name, planned->biasShift, names);
    }
    for (Node& node : model.nodes) {
        if (format == ExportFormat::NcnnTable) node.name = ncnnName(node.name);
    }
    model.prune();
    return format == ExportFormat::TensorRtCache ? withCacheNames(model) : model;
}

std::string sideFileText(const Graph& graph, const Plan& plan, ExportFormat format) {
    if (format == ExportFormat::TensorRtCache) return tensorRtCache(graph, plan);
    if (format == ExportFormat::NcnnTable) return ncnnTable(graph, plan);
    return qnnEncodings(graph, plan, format == ExportFormat::QnnEncodingsLegacy);
}

}  // namespace equant
