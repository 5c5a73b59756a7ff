#include "core/speed/regions.h"

#include "core/base/text.h"
#include "core/speed/min_cut.h"

namespace equant {
namespace {

/// Starting a kernel takes about as long as converting this many values.
constexpr double kElementsOfACall = 4000;
constexpr double kForbidden = 1e9;

}  // namespace

NameSet integerNodesOf(const Plan& plan) {
    NameSet names;
    for (const auto& [name, planned] : plan.nodes) {
        if (planned.active && (!planned.inputs.empty() || planned.isDynamic)) names.insert(name);
    }
    for (const BranchPlan& branch : plan.branches) {
        if (branch.active) names.merge(integerNodesOf(*branch.plan));
    }
    return names;
}

namespace {

/// Not every profiler counts elements. Then the shape serves, if only its batch is open.
double elementsOf(const ValueInfo& value, double profiled, double ofInput) {
    if (profiled > 0) return profiled;
    Shape shape = value.shape.value_or(Shape());
    if (shape.empty()) return ofInput;
    shape[0] = std::max<int64_t>(shape[0], 1);
    return contains(shape, kUnknownSize) ? ofInput : double(elementCount(shape));
}

}  // namespace

RegionModel::RegionModel(const Graph& graph, const Plan& plan, const std::vector<LayerTime>& inFloat,
                         const std::vector<LayerTime>& inIntegers, const Feed& feed) {
    for (const std::string& name : integerNodesOf(plan)) m_nodes[name];
    double converting = 0;
    for (const auto& [profile, time] :
         {std::pair(&inFloat, &Times::floatMs), std::pair(&inIntegers, &Times::integerMs)}) {
        for (const LayerTime& layer : *profile) {
            if (layer.isConversion) {
                converting += profile == &inIntegers ? layer.ms : 0;
                continue;
            }
            m_written[layer.node] = layer.elements;
            if (m_nodes.contains(layer.node)) m_nodes.at(layer.node).*time += layer.ms;
        }
    }
    std::map<std::string, double> elements;
    for (const auto& [name, tensor] : feed) elements[name] = double(tensor.size());
    addLinks(graph, plan, elements);
    double converted = kElementsOfACall;
    for (const auto& [tensor, link] : m_links) converted += converts(link, {}) ? link.elements + kElementsOfACall : 0;
    m_msPerElement = converting / converted;
}

void RegionModel::addLinks(const Graph& graph, const Plan& plan, std::map<std::string, double>& elements) {
    NameSet fused;
    for (const ValueInfo& value : graph.inputs) m_links[value.name].hasFloatEnd = true;
    for (const ValueInfo& value : graph.outputs) m_links[value.name].hasFloatEnd = true;
    for (const Node& node : graph.nodes) {
        // A node that was fused away has the size of its input.
        for (const std::string& tensor : node.outputs)
            m_links[tensor].elements = elements[tensor] =
                m_written.contains(node.name)
                    ? elementsOf(graph.info(tensor), m_written.at(node.name), elements[node.input(0)])
                    : elements[node.input(0)];
        const NodePlan* planned = m_nodes.contains(node.name) ? plan.active(node.name) : nullptr;
        const Names quantized = planned != nullptr ? planned->tensorsOf(node) : Names();
        if (planned != nullptr && !planned->outputs.empty()) fused.insert(planned->fused.begin(), planned->fused.end());
        for (const std::string& tensor : quantized) {
            if (graph.constant(tensor) == nullptr) m_links[tensor].nodes.insert(node.name);
        }
        if (fused.contains(node.name) || node.is({"Shape", "Size"})) continue;
        for (const Names& tensors : {node.reads(), node.outputs}) {
            for (const std::string& tensor : tensors) m_links[tensor].hasFloatEnd |= !contains(quantized, tensor);
        }
    }
    for (const ValueInfo& value : graph.inputs) m_links[value.name].elements = elements[value.name];
    for (const BranchPlan& branch : plan.branches) addLinks(*branch.graph, *branch.plan, elements);
}

double RegionModel::conversionMs(const Link& link) const { return m_msPerElement * (link.elements + kElementsOfACall); }

bool RegionModel::converts(const Link& link, const NameSet& inFloat) {
    const auto isFloat = [&](const std::string& node) { return inFloat.contains(node); };
    return !std::ranges::all_of(link.nodes, isFloat) && (link.hasFloatEnd || std::ranges::any_of(link.nodes, isFloat));
}

double RegionModel::predictedMs(const NameSet& inFloat) const {
    double ms = 0;
    for (const auto& [name, times] : m_nodes) ms += inFloat.contains(name) ? times.floatMs : times.integerMs;
    for (const auto& [tensor, link] : m_links) ms += converts(link, inFloat) ? conversionMs(link) : 0;
    return ms;
}

NameSet RegionModel::fastest(double conversionWeight, double integerWeight, const NameSet& forced) const {
    // The source's side runs in integers.
    MinCut cut;
    std::map<std::string, size_t> vertices;
    for (const auto& [name, times] : m_nodes) {
        const size_t vertex = vertices[name] = cut.addVertex();
        const double gain = forced.contains(name) ? -kForbidden : times.floatMs - integerWeight * times.integerMs;
        cut.addEdge(gain > 0 ? MinCut::kSource : vertex, gain > 0 ? vertex : MinCut::kSink, std::abs(gain));
    }
    for (const auto& [tensor, link] : m_links) {
        if (link.nodes.empty()) continue;
        // One conversion serves all readers, so the one edge that can be cut lies between two helpers.
        const size_t anyInteger = cut.addVertex();
        const size_t allInteger = link.hasFloatEnd ? MinCut::kSink : cut.addVertex();
        cut.addEdge(anyInteger, allInteger, conversionWeight * conversionMs(link));
        for (const std::string& node : link.nodes) {
            cut.addEdge(vertices.at(node), anyInteger, kForbidden);
            if (!link.hasFloatEnd) cut.addEdge(allInteger, vertices.at(node), kForbidden);
        }
    }
    const std::vector<bool> inIntegers = cut.solve();
    NameSet inFloat;
    for (const auto& [name, vertex] : vertices) {
        if (!inIntegers[vertex]) inFloat.insert(name);
    }
    return inFloat;
}

std::vector<NameSet> RegionModel::neighboursOf(const NameSet& inFloat) const {
    std::map<std::string, NameSet> alike;
    for (const auto& [tensor, link] : m_links) {
        for (const std::string& node : link.nodes)
            std::ranges::copy_if(
                link.nodes, std::inserter(alike[node], alike[node].end()),
                [&](const std::string& other) { return inFloat.contains(other) == inFloat.contains(node); });
    }
    std::multimap<double, NameSet> byTime;
    NameSet seen;
    for (const auto& [start, times] : m_nodes) {
        NameSet flipped = inFloat;
        for (Names pending{start}; !pending.empty();) {
            const std::string node = std::move(pending.back());
            pending.pop_back();
            if (!seen.insert(node).second) continue;
            if (flipped.erase(node) == 0) flipped.insert(node);
            pending.insert(pending.end(), alike[node].begin(), alike[node].end());
        }
        if (flipped != inFloat) byTime.emplace(predictedMs(flipped), flipped);
    }
    std::vector<NameSet> choices;
    for (auto& [ms, choice] : byTime) choices.push_back(std::move(choice));
    return choices;
}

NameSet RegionModel::nodesAround(const Names& tensors) const {
    NameSet nodes;
    for (const std::string& tensor : tensors) {
        if (m_links.contains(tensor)) nodes.insert(m_links.at(tensor).nodes.begin(), m_links.at(tensor).nodes.end());
    }
    return nodes;
}

}  // namespace equant
