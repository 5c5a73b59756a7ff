#include "core/export/side_files.h"
#include "core/graph/layer.h"
#include "core/quant/weights.h"

namespace equant {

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
