#include "core/base/json.h"
#include "core/export/format.h"
#include "core/export/side_files.h"

#include <bit>

namespace equant {
namespace {

constexpr const char* kCacheFormat = "tensorrt-cache";
constexpr const char* kRangesFormat = "tensorrt-ranges";
constexpr char kLastControl = ' ' - 1;

std::string tensorRtCache(const Graph& graph, const Plan& plan) {
    std::string text = "TRT-100000-EntropyCalibration2\n";
    for (const auto& [name, quantizer] : eightBitActivations(graph, plan, kCacheFormat))
        text += fmt::format("{}: {:08x}\n", nameOnLine(graph, name, kLastControl),
                            std::bit_cast<uint32_t>(quantizer.scales[0]));
    return text;
}

/// TensorRT divides the largest magnitude by 127 to get its scale.
std::string tensorRtRanges(const Graph& graph, const Plan& plan) {
    Json ranges = Json::object();
    for (const auto& [name, quantizer] : eightBitActivations(graph, plan, kRangesFormat))
        ranges[name] = 127 * double(quantizer.scales[0]);
    return printJson({{"act_quant_info", ranges}});
}

}  // namespace

Format tensorRtCacheFormat() {
    const auto model = [](const ExportSource& source) {
        return withNamesOnLines(floatModelFor(source.graph, source.plan), kLastControl);
    };
    return {.name = kCacheFormat,
            .model = model,
            .sideExtension = ".cache",
            .sideText = tensorRtCache,
            .listsEveryTensor = true};
}

Format tensorRtRangesFormat() {
    return {.name = kRangesFormat,
            .model = [](const ExportSource& source) { return floatModelFor(source.graph, source.plan); },
            .sideExtension = ".ranges.json",
            .sideText = tensorRtRanges,
            .listsEveryTensor = true};
}

}  // namespace equant
