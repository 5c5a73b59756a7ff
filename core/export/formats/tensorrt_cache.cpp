#include "core/export/format.h"
#include "core/export/side_files.h"
#include "core/graph/branch.h"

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

}  // namespace

Format tensorRtCacheFormat() {
    return {
        .name = "tensorrt-cache",
        .model = [](const ExportSource& source) { return withCacheNames(floatModelFor(source.graph, source.plan)); },
        .sideExtension = ".cache",
        .sideText = tensorRtCache};
}

}  // namespace equant
