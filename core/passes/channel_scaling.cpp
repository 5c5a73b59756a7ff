#include "core/graph/layer.h"
#include "core/passes/channel_groups.h"

#include <limits>

namespace equant {
namespace {

constexpr float kNoBound = std::numeric_limits<float>::infinity();

std::vector<float> weightRanges(const ChannelGroup& group, const Graph& graph, bool ofProducers) {
    std::vector<float> ranges(group.size(), -1);
    for (const std::string& name : ofProducers ? group.info.producers : group.info.consumers) {
        const Node& node = graph.node(name);
        const auto layer = Layer::of(graph, node);
        if (!layer) continue;
        const ChannelMap& map = group.maps.at(ofProducers ? node.output() : node.input(0));
        const std::vector<float> own = ofProducers ? layer->outputRanges(graph) : layer->inputRanges(graph);
        for (size_t i = 0; i < own.size(); ++i) ranges[map.channels[i]] = std::max(ranges[map.channels[i]], own[i]);
    }
    std::ranges::replace(ranges, -1.F, 1.F);
    return ranges;
}

/// Gives the node a scaled copy of a constant operand, since other nodes may share the original.
void scaleOperand(Graph& graph, Node& node, size_t slot, const ChannelMap& map, std::vector<float> factors,
                  NameSource& names) {
    const Tensor& constant = graph.constants.at(node.inputs[slot]);
    const bool isParameterList = node.op.ends_with("Normalization");
    const auto values =
        isParameterList ? constant.toFloats() : perChannelValues(constant, map.rank, map.axis, factors.size()).value();
    std::ranges::transform(factors, values, factors.begin(), std::multiplies());
    if (GraphIndex(graph).soleConsumer(node.inputs[slot]) == nullptr)
        node.inputs[slot] = names.fresh(node.name + "/constant");
    graph.constants[node.inputs[slot]] =
        isParameterList ? Tensor::list(std::move(factors)) : perChannelTensor(std::move(factors), map.rank, map.axis);
}

/// Clip(0, b) is not homogeneous, but Relu followed by Min(s·b) is exactly what it becomes.
void boundEachChannel(Graph& graph, const std::string& clipName, const ChannelMap& map, std::vector<float> scales,
                      NameSource& names) {
    Node& clip = graph.node(clipName);
    for (float& scale : scales) scale *= graph.scalar(clip.input(2)).value();
    const Node bound{names.fresh(clip.name + "/bound"),
                     "Min",
                     {names.fresh(clip.output() + "/unbounded"), names.fresh(clip.name + "/bounds")},
                     clip.outputs};
    graph.constants[bound.input(1)] = perChannelTensor(std::move(scales), map.rank, map.axis);
    graph.values[bound.input(0)] = {bound.input(0), DataType::Float, graph.info(clip.output()).shape};
    clip.op = "Relu";
    clip.inputs.resize(1);
    clip.outputs = {bound.input(0)};
    graph.nodes.insert(graph.nodes.begin() + (&clip - graph.nodes.data()) + 1, bound);
}

}  // namespace

std::vector<float> ChannelMap::spread(std::span<const float> values) const {
    std::vector<float> result(channels.size());
    std::ranges::transform(channels, result.begin(), [&](size_t channel) { return values[channel]; });
    return result;
}

Names ChannelGroup::nodes() const {
    Names all = info.producers;
    all.insert(all.end(), info.relays.begin(), info.relays.end());
    all.insert(all.end(), info.consumers.begin(), info.consumers.end());
    return all;
}

std::vector<float> ChannelGroup::producerRanges(const Graph& graph) const { return weightRanges(*this, graph, true); }
std::vector<float> ChannelGroup::consumerRanges(const Graph& graph) const { return weightRanges(*this, graph, false); }

std::vector<float> ChannelGroup::bounds(const Graph& graph) const {
    std::vector<float> lowest;
    for (const std::string& name : info.relays) {
        const Node& node = graph.node(name);
        const Tensor* bound = node.is({"Clip", "Min"}) ? graph.constant(node.input(node.is("Clip") ? 2 : 1)) : nullptr;
        if (bound == nullptr) continue;
        const ChannelMap& map = maps.at(node.output());
        const std::vector<float> own = perChannelValues(*bound, map.rank, map.axis, map.channels.size()).value();
        lowest.resize(size(), kNoBound);
        for (size_t i = 0; i < own.size(); ++i) lowest[map.channels[i]] = std::min(lowest[map.channels[i]], own[i]);
    }
    return lowest;
}

PassReport ChannelGroup::applyScales(Graph& graph, std::span<const float> scales) const {
    NameSource names(graph);
    for (const std::string& name : info.producers) {
        Node& node = graph.node(name);
        const ChannelMap& map = maps.at(node.output());
        if (const auto layer = Layer::of(graph, node)) {
            layer->scaleOutputs(graph, map.spread(scales));
            continue;
        }
        for (size_t slot = 0; slot < std::min<size_t>(node.inputs.size(), 3); ++slot) {
            if (graph.constant(node.inputs[slot]) != nullptr)
                scaleOperand(graph, node, slot, map, map.spread(scales), names);
        }
    }
    for (const std::string& name : info.relays) {
        Node& node = graph.node(name);
        const ChannelMap& map = maps.at(node.output());
        if (node.is("Clip") && !node.input(2).empty()) {
            boundEachChannel(graph, name, map, map.spread(scales), names);
        } else if (const auto slot =
                       node.is({"Add", "Sub", "Min", "Max"}) ? constantOperand(graph, node) : std::nullopt) {
            scaleOperand(graph, node, *slot, map, map.spread(scales), names);
        }
    }
    std::vector<float> inverse(scales.size());
    std::ranges::transform(scales, inverse.begin(), [](float scale) { return 1 / scale; });
    for (const std::string& name : info.consumers) {
        Node& node = graph.node(name);
        if (const auto layer = Layer::of(graph, node)) {
            layer->scaleInputs(graph, maps.at(node.input(0)).spread(inverse));
        } else {
            const size_t slot = constantOperand(graph, node).value();
            const ChannelMap& map = maps.at(node.input(1 - slot));
            scaleOperand(graph, node, slot, map, map.spread(inverse), names);
        }
    }
    const Names touched = nodes();
    return {{touched.begin(), touched.end()}, {info.tensors.begin(), info.tensors.end()}};
}

}  // namespace equant
