#include "core/base/json.h"
#include "core/export/format.h"
#include "core/export/side_files.h"

namespace equant {
namespace {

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

Format encodingsFormat(const char* name, bool legacy) {
    return {.name = name,
            .model = [](const ExportSource& source) { return floatModelFor(source.graph, source.plan); },
            .sideExtension = ".encodings",
            .sideText = [legacy](const Graph& graph, const Plan& plan) { return qnnEncodings(graph, plan, legacy); }};
}

}  // namespace

Format qnnEncodingsFormat() { return encodingsFormat("encodings-1.0.0", false); }
Format legacyQnnEncodingsFormat() { return encodingsFormat("encodings-0.6.1", true); }

}  // namespace equant
