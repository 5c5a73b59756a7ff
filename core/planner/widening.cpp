#include "core/planner/widening.h"

#include "core/graph/branch.h"
#include "core/quant/node_forms.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

constexpr Message kNothingToWiden{"nothing-to-widen", "The tensor '%1' has no quantizer that could be widened.",
                                  "Run the search for the goal again."};

void leaveInFloat(const Graph& graph, Plan& plan, const std::string& id) {
    plan.groups.at(id).scheme.precision = Precision::Float;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        const auto isInGroup = [&](size_t slot) { return plan.groupIds.at(node.input(slot)) == id; };
        if (planned != nullptr && std::ranges::any_of(planned->inputs, isInGroup)) plan.setActive(node.name, false);
    }
}

}  // namespace

Precision nextWider(const TensorRule& rule, Precision precision) {
    Precision next = Precision::Float;
    for (const Precision allowed : rule.precisions) {
        if (allowed != Precision::Float8 && bitsOf(allowed) > bitsOf(precision) && bitsOf(allowed) < bitsOf(next))
            next = allowed;
    }
    return next;
}

Plan Widener::widened(Plan plan, const std::vector<Widening>& widenings) const {
    const GraphIndex index(graph);
    widenNodes(graph, plan, target, placement, widenings);
    for (const Widening& widening : widenings) {
        if (widening.tensor.empty()) continue;
        ScaleGroup* group = plan.group(widening.tensor);
        if (group == nullptr) throw Error(failure(kNothingToWiden, widening.tensor));
        if (widening.precision == Precision::Float) {
            leaveInFloat(graph, plan, plan.groupIds.at(widening.tensor));
            continue;
        }
        const bool wasSymmetric = group->scheme.symmetric;
        group->scheme = target.activationScheme(widening.precision);
        group->scheme.symmetric |= wasSymmetric;
        if (group->chooser != Chooser::Target) group->adopt(proposeFor(graph, index, *group, statistics, {}));
    }
    protectBiases(graph, plan);
    return plan;
}

}  // namespace equant
