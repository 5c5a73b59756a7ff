#include "core/export/side_files.h"
#include "core/base/diagnostic.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

constexpr Message kFormatNeedsInt8{"cache-needs-int8", "The format '%1' describes only 8-bit integers, but '%2' is %3.",
                                   "Choose 8 bits, or another format."};
constexpr Message kNameBreaksLine{"name-breaks-line",
                                  "The name of the input or output '%1' holds a line break or a blank, which this "
                                  "format cannot hold.",
                                  "Rename it in the model, or choose another format."};

}  // namespace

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

Names activationsOf(const Graph& graph) {
    Names tensors = graph.inputNames();
    for (const Node& node : graph.nodes) tensors.insert(tensors.end(), node.outputs.begin(), node.outputs.end());
    std::erase_if(tensors, [&](const std::string& name) {
        const ValueInfo info = graph.info(name);
        return name.empty() || !info.isTensor || (info.type != DataType::Float && info.type != DataType::Undefined);
    });
    return tensors;
}

std::vector<std::pair<std::string, Quantizer>> eightBitActivations(const Graph& graph, const Plan& plan,
                                                                   std::string_view format) {
    std::vector<std::pair<std::string, Quantizer>> found;
    for (const std::string& name : activationsOf(graph)) {
        const auto quantizer = plan.quantizer(name);
        if (!quantizer) continue;
        if (quantizer->scheme.precision != Precision::Int8)
            throw Error(failure(kFormatNeedsInt8, format, name, nameOf(quantizer->scheme.precision)));
        found.emplace_back(name, *quantizer);
    }
    return found;
}

std::string nameOnLine(const Graph& graph, const std::string& tensor, char lastUnsafe) {
    std::string safe = tensor;
    std::ranges::replace_if(safe, [&](char c) { return uint8_t(c) <= uint8_t(lastUnsafe); }, '_');
    if (safe == tensor) return tensor;
    if (graph.isInput(tensor) || graph.isOutput(tensor)) throw Error(failure(kNameBreaksLine, tensor));
    return fmt::format("{}.{:04x}", safe, uint16_t(hashBytes(tensor)));
}

Graph withNamesOnLines(const Graph& model, char lastUnsafe) {
    std::map<std::string, std::string> renaming;
    for (const std::string& name : activationsOf(model)) {
        if (std::string safe = nameOnLine(model, name, lastUnsafe); safe != name) renaming[name] = std::move(safe);
    }
    return renaming.empty() ? model : renamedGraph(model, renaming);
}

Graph floatModelFor(const Graph& graph, const Plan& plan) {
    Graph model = graph;
    NameSource names(model);
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr) continue;
        if (planned->weights) model.constants[node.input(1)] = planned->weights->fake(weightsOf(graph, node, *planned));
        if (!planned->biasShift.empty()) shiftBias(model, node.name, planned->biasShift, names);
    }
    model.prune();
    return model;
}

}  // namespace equant
