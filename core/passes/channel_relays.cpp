#include "core/passes/channel_relays.h"

#include "core/base/text.h"
#include "core/graph/layer.h"

#include <numeric>

namespace equant {
namespace {

using Maps = std::vector<ChannelMap>;

Maps when(bool holds, const ChannelMap& map) { return holds ? Maps{map} : Maps(); }

/// A list of integers that is an attribute in older opsets and an input in newer ones.
std::optional<Shape> integersOf(const Graph& graph, const Node& node, const char* attribute, size_t slot) {
    if (node.attributes.contains(attribute)) return node.attribute<Shape>(attribute);
    const Tensor* values = graph.constant(node.input(slot));
    return values != nullptr ? std::optional(values->toIntegers()) : std::nullopt;
}

std::optional<Shape> axesOf(const Graph& graph, const Node& node, size_t slot, int rank) {
    auto axes = integersOf(graph, node, "axes", slot);
    if (axes) std::ranges::transform(*axes, axes->begin(), [&](int64_t axis) { return axis < 0 ? axis + rank : axis; });
    return axes;
}

Maps throughReduction(const Graph& graph, const Node& node, ChannelMap map) {
    const auto axes = axesOf(graph, node, 1, map.rank);
    if (!axes || axes->empty() || contains(*axes, map.axis)) return {};
    if (node.integer("keepdims", 1) == 0) {
        map.axis -= int(std::ranges::count_if(*axes, [&](int64_t axis) { return axis < map.axis; }));
        map.rank -= int(axes->size());
    }
    return {map};
}

Maps throughPad(const Graph& graph, const Node& node, const ChannelMap& map) {
    const auto pads = integersOf(graph, node, "pads", 1);
    const bool addsZeros = node.input(2).empty() || graph.scalar(node.input(2)) == 0.F;
    return when(pads && std::ssize(*pads) == 2 * map.rank && addsZeros && (*pads)[map.axis] == 0 &&
                    (*pads)[map.axis + map.rank] == 0,
                map);
}

Maps throughResize(const Graph& graph, const Node& node, const ChannelMap& map) {
    const auto shape = graph.info(node.output()).shape;
    const Tensor* scales = graph.constant(node.input(2));
    const bool byScales = scales != nullptr && scales->size() == size_t(map.rank) && scales->floats()[map.axis] == 1;
    const bool byShape = shape && std::ssize(*shape) == map.rank && (*shape)[map.axis] == std::ssize(map.channels);
    return when((byScales || byShape) && node.attribute("extrapolation_value", 0.F) == 0, map);
}

ChannelMap part(ChannelMap map, int64_t from, int64_t to, int64_t step = 1) {
    const std::vector<size_t> all = std::move(map.channels);
    map.channels.clear();
    for (int64_t i = from; i < std::min(to, std::ssize(all)); i += step) map.channels.push_back(all[i]);
    return map;
}

Maps throughSlice(const Graph& graph, const Node& node, const ChannelMap& map) {
    const auto axes = axesOf(graph, node, 3, map.rank);
    if (!axes) return {};
    const size_t at = std::ranges::find(*axes, map.axis) - axes->begin();
    if (at == axes->size()) return {map};
    const auto starts = integersOf(graph, node, "starts", 1);
    const auto ends = integersOf(graph, node, "ends", 2);
    const auto steps = node.input(4).empty() ? Shape(axes->size(), 1) : integersOf(graph, node, "steps", 4);
    if (!starts || !ends || !steps || steps->at(at) < 1 || steps->at(at) > INT32_MAX) return {};
    const auto position = [&](int64_t index) {
        return std::max<int64_t>(index < 0 ? index + std::ssize(map.channels) : index, 0);
    };
    return {part(map, position(starts->at(at)), position(ends->at(at)), steps->at(at))};
}

Maps throughSplit(const Graph& graph, const Node& node, const ChannelMap& map) {
    Maps parts(node.outputs.size(), map);
    if ((node.integer("axis") + map.rank) % map.rank != map.axis) return parts;
    int64_t from = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
        const auto shape = graph.info(node.outputs[i]).shape;
        if (!shape || std::ssize(*shape) != map.rank || (*shape)[map.axis] < 0) return {};
        parts[i] = part(map, from, from + (*shape)[map.axis]);
        from += (*shape)[map.axis];
    }
    return parts;
}

/// The product of the sizes behind `axis`; 0 if one of them is unknown.
int64_t sizeBehind(const Shape& shape, int axis) {
    return std::accumulate(shape.begin() + axis + 1, shape.end(), int64_t(1),
                           [](int64_t product, int64_t size) { return product * std::max<int64_t>(size, 0); });
}

/// A reshape keeps the order of the elements, so the channels survive on an axis that spans them a whole number of
/// times.
Maps throughReshape(const Graph& graph, const Node& node, const ChannelMap& map) {
    const auto from = graph.info(node.input(0)).shape;
    const auto to = graph.info(node.output()).shape;
    const int64_t run = from && to && std::ssize(*from) == map.rank ? sizeBehind(*from, map.axis) : 0;
    if (run == 0) return {};
    const int64_t period = run * std::ssize(map.channels);
    for (int axis = int(to->size()) - 1; axis >= 0; --axis) {
        const int64_t step = sizeBehind(*to, axis);
        if (step == 0 || run % step != 0 || (*to)[axis] < 1 || (*to)[axis] * step % period != 0) continue;
        ChannelMap result{axis, int(to->size())};
        for (int64_t i = 0; i < (*to)[axis]; ++i) result.channels.push_back(map.channels[i * step % period / run]);
        return {result};
    }
    return {};
}

Maps throughTranspose(const Node& node, ChannelMap map) {
    const auto order = node.attribute<Shape>("perm");
    map.axis = order.empty() ? map.rank - 1 - map.axis : int(std::ranges::find(order, map.axis) - order.begin());
    return when(map.axis < map.rank, map);
}

}  // namespace

Maps relayChannels(const Graph& graph, const Node& node, const ChannelMap& input) {
    if (node.is({"Relu", "LeakyRelu", "Identity", "Neg", "Abs"})) return {input};
    if (node.is("PRelu"))
        return when(graph.constant(node.input(1)) != nullptr && graph.rankOf(node.input(1)) <= input.rank, input);
    if (node.is("Clip")) {
        return when(graph.scalar(node.input(1)) == 0.F && (node.input(2).empty() || graph.scalar(node.input(2)) > 0.F),
                    input);
    }
    if (node.is({"MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"}))
        return when(input.axis == 1 && node.outputs.size() == 1, input);
    if (node.is({"ReduceMean", "ReduceSum", "ReduceMax", "ReduceMin"})) return throughReduction(graph, node, input);
    if (node.is({"Reshape", "Flatten", "Squeeze", "Unsqueeze"})) return throughReshape(graph, node, input);
    if (node.is("Pad")) return throughPad(graph, node, input);
    if (node.is("Resize")) return throughResize(graph, node, input);
    if (node.is("Slice")) return throughSlice(graph, node, input);
    if (node.is("Split")) return throughSplit(graph, node, input);
    return node.is("Transpose") ? throughTranspose(node, input) : Maps();
}

}  // namespace equant
