#include "core/export/format.h"
#include "core/export/side_files.h"
#include "core/graph/layer.h"

namespace equant {
namespace {

/// ncnn reads a name into 256 bytes, and its table adds to the name.
constexpr size_t kLongestNcnnName = 200;

/// ncnn's files split at blanks, and its table takes any key with "_param_" in it for a line of weights.
std::string ncnnName(const std::string& name) {
    std::string safe = name.substr(0, kLongestNcnnName);
    std::ranges::replace_if(safe, [](char c) { return uint8_t(c) <= ' '; }, '_');
    for (size_t at = safe.find("_param_"); at != std::string::npos; at = safe.find("_param_")) safe[at] = '.';
    return safe == name ? name : fmt::format("{}.{:04x}", safe, uint16_t(hashBytes(name)));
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

Graph ncnnModel(const ExportSource& source) {
    Graph model = floatModelFor(source.graph, source.plan);
    for (Node& node : model.nodes) node.name = ncnnName(node.name);
    return model;
}

}  // namespace

Format ncnnTableFormat() {
    return {.name = "ncnn-table", .model = ncnnModel, .sideExtension = ".table", .sideText = ncnnTable};
}

}  // namespace equant
