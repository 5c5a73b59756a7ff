#include "core/export/operator_support.h"

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kOperatorsLacking{"operators-lacking",
                                    "The runtime of '%1' is not known to have these operators: %2.",
                                    "Export the model without them, or run that part of it elsewhere."};
constexpr Message kOperatorsInFloat{"operators-in-float", "For '%1', these operators stay in float: %2."};

/// Converters fold the nodes that only constants and shapes lead to, so those need no support.
std::vector<const Node*> nodesOnData(const Graph& graph) {
    const Names inputs = graph.inputNames();
    NameSet data(inputs.begin(), inputs.end());
    std::vector<const Node*> nodes;
    for (const Node& node : graph.nodes) {
        const auto isData = [&](const std::string& tensor) { return data.contains(tensor); };
        if (node.is({"Shape", "Size"}) || std::ranges::none_of(node.reads(), isData)) continue;
        data.insert(node.outputs.begin(), node.outputs.end());
        data.erase("");
        nodes.push_back(&node);
    }
    return nodes;
}

}  // namespace

Diagnostics checkOperators(const Graph& graph, const Target& target) {
    if (target.runsInOnnxRuntime) return {};
    const Names supported = splitList(joined(target.supports));
    const Names lacked = splitList(joined(target.lacks));
    NameSet fused;
    for (const auto& [op, rule] : target.operators) fused.insert(rule.fuses.begin(), rule.fuses.end());
    NameSet lacking;
    NameSet inFloat;
    std::string firstLacking;
    for (const Node* node : nodesOnData(graph)) {
        // The lists are of the standard operators.
        const bool isLacking = node->domain.empty() &&
                               (contains(lacked, node->op) || (!supported.empty() && !contains(supported, node->op)));
        if (isLacking && lacking.empty()) firstLacking = node->name;
        if (isLacking) {
            lacking.insert(node->op);
        } else if (target.rule(node->op) == nullptr && !fused.contains(node->op) &&
                   isFloating(graph.info(node->output()).type)) {
            inFloat.insert(node->op);
        }
    }
    Diagnostics findings;
    if (!lacking.empty())
        findings.push_back(
            warning(kOperatorsLacking, target.name, joined({lacking.begin(), lacking.end()})).at(firstLacking));
    if (!inFloat.empty())
        findings.push_back(note(kOperatorsInFloat, target.name, joined({inFloat.begin(), inFloat.end()})));
    return findings;
}

}  // namespace equant
