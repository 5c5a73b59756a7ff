#include "core/export/format.h"
#include "core/export/side_files.h"

#include <fmt/format.h>

namespace equant {
namespace {

constexpr const char* kTengineFormat = "tengine-table";

std::string tengineTable(const Graph& graph, const Plan& plan) {
    std::string text;
    for (const auto& [name, quantizer] : eightBitActivations(graph, plan, kTengineFormat))
        text += fmt::format("{} {} {}\n", nameOnLine(graph, name, ' '), quantizer.scales[0], quantizer.zeroPoints[0]);
    return text;
}

}  // namespace

Format tengineTableFormat() {
    const auto model = [](const ExportSource& source) {
        return withNamesOnLines(floatModelFor(source.graph, source.plan), ' ');
    };
    return {.name = kTengineFormat,
            .model = model,
            .sideExtension = ".table",
            .sideText = tengineTable,
            .listsEveryTensor = true};
}

}  // namespace equant
