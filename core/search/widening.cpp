#include "core/search/widening.h"

#include "core/graph/branch.h"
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

void computeInFloat(const Graph& graph, Plan& plan, const Target& target, const NameSet& nodes,
                    const NameSet& unquantized, const NameSet& dynamic) {
    for (BranchPlan& branch : plan.branches) {
        Plan inner = *branch.plan;
        computeInFloat(*branch.graph, inner, target, nodes, unquantized, dynamic);
        branch.plan = std::make_shared<const Plan>(std::move(inner));
    }
    NameSet readAsCodes;
    for (const Node& node : graph.nodes) {
        if (!plan.nodes.contains(node.name)) continue;
        NodePlan& planned = plan.nodes.at(node.name);
        if (nodes.contains(node.name) && planned.weights) {
            planned.isDynamic = dynamic.contains(node.name) && canBeDynamic(node, planned.weights);
            planned.inputs.clear();
            planned.outputs.clear();
        } else if (nodes.contains(node.name) || unquantized.contains(node.name)) {
            planned.active = false;
        }
        for (const size_t slot : planned.active ? planned.inputs : std::vector<size_t>())
            readAsCodes.insert(node.input(slot));
    }
    // A kernel that can write floats does so once nothing reads its codes.
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        const OperatorRule* rule = target.rule(node.op);
        if (planned != nullptr && rule != nullptr && rule->output == OutputRule::Optional &&
            !planned->outputs.empty() && !readAsCodes.contains(planned->outputs[0]))
            plan.nodes.at(node.name).outputs.clear();
    }
}

/// Wherever `changed` differs from `before`, `target` gets the entry of `source`.
template <class Map>
void copyWhereChanged(Map& target, const Map& before, const Map& changed, const Map& source) {
    for (const auto& [key, value] : changed) {
        if (value != before.at(key)) target[key] = source.at(key);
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
    NameSet inFloat;
    NameSet insideBranches;
    NameSet dynamic;
    for (const Widening& widening : widenings) {
        if (widening.precision == Precision::Dynamic) dynamic.insert(widening.node);
        if (widening.keepsWeights ||
            (widening.tensor.empty() && graph.findNode(widening.node) == nullptr && holdsNode(graph, widening.node))) {
            (widening.keepsWeights ? inFloat : insideBranches).insert(widening.node);
            continue;
        }
        if (!widening.tensor.empty()) {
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
            continue;
        }
        const Node& node = graph.node(widening.node);
        if (widening.precision == Precision::Float) {
            plan.setActive(node.name, false);
        } else if (const auto entry = plan.nodes.find(node.name); entry != plan.nodes.end()) {
            PlacementOptions wider = placement;
            wider.weights = widening.precision;
            // Refinements belong to the grid that they were made for.
            entry->second.weights = weightQuantizerFor(graph, node, target, wider);
            entry->second.isDynamic &= canBeDynamic(node, entry->second.weights);
            entry->second.refinedWeights = {};
            entry->second.biasShift.clear();
        }
    }
    if (!inFloat.empty() || !insideBranches.empty())
        computeInFloat(graph, plan, target, inFloat, insideBranches, dynamic);
    protectBiases(graph, plan);
    return plan;
}

void Widener::exchange(Plan& plan, const Plan& narrow, const std::vector<Widening>& from,
                       const std::vector<Widening>& to) const {
    const auto apply = [&](const std::vector<Widening>& widenings, bool undoes) {
        const Plan wide = widened(narrow, widenings);
        const Plan& source = undoes ? narrow : wide;
        copyWhereChanged(plan.nodes, narrow.nodes, wide.nodes, source.nodes);
        copyWhereChanged(plan.groups, narrow.groups, wide.groups, source.groups);
        for (const Widening& widening : widenings) {
            const bool isLayer = widening.node.empty() || narrow.nodes.contains(widening.node);
            if (!isLayer) plan.setActive(widening.node, undoes);
            if (!isLayer && graph.findNode(widening.node) == nullptr) plan.branches = source.branches;
        }
    };
    apply(from, true);
    apply(to, false);
}

}  // namespace equant
