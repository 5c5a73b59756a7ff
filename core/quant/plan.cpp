#include "core/quant/plan.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"

namespace equant {

Names NodePlan::tensorsOf(const Node& node) const {
    Names tensors;
    for (const size_t slot : inputs) tensors.push_back(node.input(slot));
    tensors.insert(tensors.end(), outputs.begin(), outputs.end());
    return tensors;
}

const NodePlan* Plan::node(const std::string& name) const {
    const auto found = nodes.find(name);
    return found == nodes.end() ? nullptr : &found->second;
}

const NodePlan* Plan::active(const std::string& name) const {
    const NodePlan* planned = node(name);
    return planned != nullptr && planned->active ? planned : nullptr;
}

const ScaleGroup* Plan::group(const std::string& tensor) const {
    const auto id = groupIds.find(tensor);
    return id == groupIds.end() ? nullptr : &groups.at(id->second);
}

ScaleGroup* Plan::group(const std::string& tensor) {
    const auto id = groupIds.find(tensor);
    return id == groupIds.end() ? nullptr : &groups.at(id->second);
}

std::optional<Quantizer> Plan::quantizer(const std::string& tensor) const {
    const ScaleGroup* shared = group(tensor);
    if (shared == nullptr || shared->scheme.precision == Precision::Float) return {};
    return shared->quantizer();
}

Precision Plan::precisionOf(const Node& node) const {
    if (const PackedForm* form = shippedForm(packed, node.name))
        return form->precision == Precision::Dynamic ? Precision::Int8 : form->precision;
    const NodePlan* planned = active(node.name);
    if (planned == nullptr) return Precision::Float;
    std::vector<Precision> found;
    if (planned->weights) found.push_back(planned->weights->scheme.precision);
    for (const size_t slot : planned->inputs) {
        if (const ScaleGroup* shared = group(node.input(slot))) found.push_back(shared->scheme.precision);
    }
    std::erase(found, Precision::Float);
    return found.empty() ? Precision::Float : std::ranges::max(found, {}, [](Precision p) { return bitsOf(p); });
}

size_t Plan::quantizedLayers(const Graph& graph) const {
    const Names quantizedBefore = layersQuantizedIn(graph);
    size_t count = std::ranges::count_if(graph.nodes, [&](const Node& layer) {
        return isWeightedOp(layer) && (precisionOf(layer) != Precision::Float || contains(quantizedBefore, layer.name));
    });
    for (const Node& node : graph.nodes) {
        if (!stores(node.name) || node.is("If")) continue;
        count += !weightSlotsOf(node).empty() || (isWeightedOp(node) && precisionOf(node) == Precision::Float) ? 1 : 0;
        for (const auto& body : node.bodies()) count += countLayers(*body);
    }
    for (const BranchPlan& branch : branches) count += branch.active ? branch.plan->quantizedLayers(*branch.graph) : 0;
    return count;
}

size_t Plan::integerLayers(const Graph& graph, bool needsRanges) const {
    size_t count = std::ranges::count_if(graph.nodes, [&](const Node& layer) {
        if (isWeightedOp(layer) && shippedForm(packed, layer.name) != nullptr) return !needsRanges;
        const NodePlan* planned = isWeightedOp(layer) ? active(layer.name) : nullptr;
        return planned != nullptr &&
               (planned->isDynamic ? !needsRanges : !planned->inputs.empty() && quantizer(layer.input(0)));
    });
    for (const Node& node : graph.nodes) {
        if (!needsRanges && contains(dynamic, node.name) && stores(node.name)) count += countLayers({{node}});
    }
    for (const BranchPlan& branch : branches)
        count += branch.active ? branch.plan->integerLayers(*branch.graph, needsRanges) : 0;
    return count;
}

void Plan::setActive(const std::string& name, bool active) {
    const auto update = [&](const std::string& key, bool& flag) {
        if (name.empty() || key == name) flag = active;
    };
    for (auto& [key, planned] : nodes) update(key, planned.active);
    for (auto& [key, layer] : packed) update(key, layer.active);
    for (auto& [key, table] : tables) update(key, table.active);
    for (BranchPlan& branch : branches) update(branch.node, branch.active);
    for (auto& [key, isStored] : storing) update(key, isStored);
}

ScaleGroup& Plan::addGroup(const std::string& tensor, const Scheme& scheme) {
    if (groupIds.emplace(tensor, tensor).second) groups[tensor] = {{tensor}, {tensor}, scheme};
    return *group(tensor);
}

Plan Plan::restrictedTo(const Graph& part) const {
    Plan result;
    const auto takeGroups = [&](const Names& tensors) {
        for (const std::string& tensor : tensors) {
            if (const auto id = groupIds.find(tensor); id != groupIds.end()) {
                result.groupIds.insert(*id);
                result.groups.emplace(id->second, groups.at(id->second));
            }
        }
    };
    for (const Node& member : part.nodes) {
        if (const NodePlan* planned = node(member.name)) result.nodes.emplace(member.name, *planned);
        if (const auto stored = storing.find(member.name); stored != storing.end()) result.storing.insert(*stored);
        if (const auto layer = packed.find(member.name); layer != packed.end()) result.packed.insert(*layer);
        if (contains(dynamic, member.name)) result.dynamic.push_back(member.name);
        if (const auto table = tables.find(member.name); table != tables.end()) result.tables.insert(*table);
        for (const BranchPlan& branch : branches) {
            if (branch.node == member.name) result.branches.push_back(branch);
        }
        takeGroups(member.inputs);
        takeGroups(member.outputs);
    }
    return result;
}

}  // namespace equant
