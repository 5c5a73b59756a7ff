#include "core/quant/node_forms.h"

#include "core/graph/twins.h"

namespace equant {
namespace {

struct WantedForm {
    std::optional<Precision> arithmetic;
    std::optional<Precision> weights;
};
using WantedForms = std::map<std::string, WantedForm>;

/// `keepsCodes` leaves a grid as it is, unless another width is asked for.
void reform(const Graph& graph, const Node& node, NodePlan& planned, const WantedForm& form, const Target& target,
            PlacementOptions placement, bool keepsCodes) {
    if (form.arithmetic) {
        planned.isDynamic = form.arithmetic == Precision::Dynamic && canBeDynamic(node, planned.weights);
        planned.inputs.clear();
        planned.outputs.clear();
    }
    placement.weights = form.weights.value_or(planned.weights->scheme.precision);
    const bool hasNeedlessBound = planned.weights->pairAxis && planned.onlyStoresWeights() && !keepsCodes;
    if (placement.weights == planned.weights->scheme.precision && !hasNeedlessBound) return;
    if (planned.inputs.empty()) placement.activations = Precision::Float;
    placement.isDynamic = planned.isDynamic;
    planned.weights = weightQuantizerFor(graph, node, target, placement);
    planned.isDynamic &= canBeDynamic(node, planned.weights);
    planned.refinedWeights = {};
    planned.biasShift.clear();
    planned.guard.reset();
}

/// A kernel that can write floats does so once nothing reads its codes.
void dropUnreadCodes(const Graph& graph, Plan& plan, const Target& target) {
    NameSet readAsCodes;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        for (const size_t slot : planned != nullptr ? planned->inputs : std::vector<size_t>())
            readAsCodes.insert(node.input(slot));
    }
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        const OperatorRule* rule = target.rule(node.op);
        if (planned != nullptr && rule != nullptr && rule->output == OutputRule::Optional &&
            !planned->outputs.empty() && !readAsCodes.contains(planned->outputs[0]))
            plan.nodes.at(node.name).outputs.clear();
    }
}

void reformAll(const Graph& graph, Plan& plan, const Target& target, const PlacementOptions& placement,
               const WantedForms& forms, bool isBranch) {
    for (BranchPlan& branch : plan.branches) {
        Plan inner = *branch.plan;
        // The other branch may share these codes, and need their pairs bounded.
        reformAll(*branch.graph, inner, target, placement, forms, true);
        branch.plan = std::make_shared<const Plan>(std::move(inner));
    }
    const NameSet tied = tiedLayers(graph);
    bool leavesIntegers = false;
    for (const Node& node : graph.nodes) {
        const auto form = forms.find(node.name);
        if (form == forms.end()) continue;
        const auto planned = plan.nodes.find(node.name);
        leavesIntegers |= form->second.arithmetic.has_value();
        if (form->second.weights == Precision::Float) {
            plan.setActive(node.name, false);
        } else if (planned == plan.nodes.end()) {
            std::erase(plan.dynamic, node.name);
            if (form->second.arithmetic == Precision::Dynamic) plan.dynamic.push_back(node.name);
        } else if (!planned->second.weights) {
            planned->second.active = false;
        } else {
            reform(graph, node, planned->second, form->second, target, placement, isBranch || tied.contains(node.name));
        }
    }
    if (leavesIntegers) dropUnreadCodes(graph, plan, target);
}

}  // namespace

void widenNodes(const Graph& graph, Plan& plan, const Target& target, const PlacementOptions& placement,
                const std::vector<Widening>& widenings) {
    WantedForms forms;
    for (const Widening& widening : widenings) {
        WantedForm& form = forms[widening.node];
        (widening.keepsWeights ? form.arithmetic : form.weights) = widening.precision;
    }
    if (!forms.empty()) reformAll(graph, plan, target, placement, forms, false);
}

}  // namespace equant
