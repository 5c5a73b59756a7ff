#include "core/passes/split_channels.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/passes/channel_groups.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr Message kChannelsSplit{
    "channels-split", "%1 of its output channels were duplicated, which narrows a weight range by a factor of %2."};

constexpr float kWorthSplitting = 1.3F;

bool canGrow(const Graph& graph, const ChannelGroup& group) {
    const auto isDense = [&](const std::string& name) {
        return isWeightedOp(graph.node(name)) && graph.node(name).integer("group", 1) == 1;
    };
    const auto ignoresCount = [&](const std::string& name) {
        const Node& node = graph.node(name);
        return node.is({"Relu", "LeakyRelu", "MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool",
                        "ReduceMean"}) ||
               (node.is("Flatten") && node.integer("axis", 1) == 1);
    };
    const GraphIndex index(graph);
    const auto isMeasured = [&](const std::string& tensor) {
        return std::ranges::any_of(index.consumers(tensor),
                                   [](const Node* reader) { return reader->is({"Shape", "Size"}); });
    };
    return group.info.producers.size() == 1 && group.info.consumers.size() == 1 && !contains(group.frozen, true) &&
           isDense(group.info.producers[0]) && isDense(group.info.consumers[0]) &&
           std::ranges::all_of(group.info.relays, ignoresCount) &&
           std::ranges::none_of(group.info.tensors, isMeasured) &&
           group.maps.at(graph.node(group.info.consumers[0]).input(0)).channels.size() % group.size() == 0;
}

struct Outliers {
    std::vector<size_t> channels;
    float gain = 1;  ///< by how much halving them narrows the range
};

Outliers outliersOf(const std::vector<float>& ranges, size_t most) {
    std::vector<size_t> order(ranges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t channel) { return ranges[channel]; });
    const float largest = ranges[order[0]];
    size_t count = 0;
    while (count < std::min(most, order.size() - 1) && ranges[order[count]] > largest / 2) ++count;
    if (count == 0) return {};
    return {{order.begin(), order.begin() + ptrdiff_t(count)}, largest / std::max(largest / 2, ranges[order[count]])};
}

/// Appends copies of some channels along an axis that holds each of `channels` the same number of times in a row.
Tensor withCopies(const Tensor& tensor, int axis, size_t channels, const std::vector<size_t>& copied) {
    const AxisView view = AxisView::of(tensor.shape(), axis);
    const size_t run = view.channels / channels * view.inner;
    std::vector<float> values;
    for (size_t block = 0; block < view.outer; ++block) {
        const auto all = tensor.floats().subspan(block * channels * run, channels * run);
        values.insert(values.end(), all.begin(), all.end());
        for (const size_t channel : copied)
            std::ranges::copy(all.subspan(channel * run, run), std::back_inserter(values));
    }
    Shape shape = tensor.shape();
    shape[axis] += int64_t(copied.size() * view.channels / channels);
    return {std::move(shape), std::move(values)};
}

}  // namespace

PassReport splitChannels(Graph& graph, double share) {
    PassReport report;
    for (const ChannelGroup& found : findChannelGroups(graph)) {
        if (!canGrow(graph, found)) continue;
        const auto most = size_t(std::ceil(share * double(found.size())));
        const Outliers produced = outliersOf(found.producerRanges(graph), most);
        const Outliers consumed = outliersOf(found.consumerRanges(graph), most);
        const Outliers& chosen = produced.gain >= consumed.gain ? produced : consumed;
        if (chosen.gain < kWorthSplitting) continue;

        const Layer first = Layer::of(graph, graph.node(found.info.producers[0])).value();
        const Node& consumer = graph.node(found.info.consumers[0]);
        const Layer last = Layer::of(graph, consumer).value();
        std::vector<float> halves(found.size(), 1);
        for (const size_t channel : chosen.channels) halves[channel] = 0.5F;
        if (&chosen == &produced) {
            first.scaleOutputs(graph, halves);
        } else {
            last.scaleInputs(graph, found.maps.at(consumer.input(0)).spread(halves));
        }
        for (const auto& [name, axis] : {std::pair(first.weight, first.scaleAxis()), std::pair(first.bias, 0),
                                         std::pair(last.weight, 1 - last.scaleAxis())}) {
            if (!name.empty())
                graph.constants[name] = withCopies(graph.constants.at(name), axis, found.size(), chosen.channels);
        }
        report.changedNodes.insert({found.info.producers[0], consumer.name});
        report.changedTensors.insert(found.info.tensors.begin(), found.info.tensors.end());
        report.notes.push_back(
            note(kChannelsSplit, chosen.channels.size(), formatDecimal(chosen.gain)).at(found.info.producers[0]));
    }
    if (!report.changedNodes.empty()) inferShapes(graph);
    return report;
}

}  // namespace equant
