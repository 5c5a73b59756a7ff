#include "core/quant/plan.h"

namespace equant {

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
        takeGroups(member.inputs);
        takeGroups(member.outputs);
    }
    return result;
}

}  // namespace equant
