#include "core/passes/absorb_bias.h"

#include "core/graph/layer.h"
#include "core/passes/channel_groups.h"

#include <numeric>

namespace equant {
namespace {

/// Across a Relu, a channel keeps this share of its width above zero, for samples that reach lower.
constexpr float kSafetyShare = 0.3F;
constexpr float kWorthAbsorbing = 0.9F;

bool passesOffsets(const Graph& graph, const ChannelGroup& group) {
    const auto isRelay = [&](const std::string& name) {
        return graph.node(name).is(
            {"Relu", "MaxPool", "GlobalMaxPool", "GlobalAveragePool", "ReduceMean", "Flatten", "Reshape", "Transpose"});
    };
    const auto isConsumer = [&](const std::string& name) {
        return isWeightedOp(graph.node(name)) && seesWholeInputEverywhere(graph.node(name));
    };
    return group.info.producers.size() == 1 &&
           graph.node(group.info.producers[0]).is({"Conv", "ConvTranspose", "Gemm"}) &&
           std::ranges::all_of(group.info.relays, isRelay) && std::ranges::all_of(group.info.consumers, isConsumer);
}

/// The Relu's output if there is one, since that is what gets quantized; otherwise the layer's own.
std::string observedTensor(const Graph& graph, const ChannelGroup& group) {
    const bool startsWithRelu = !group.info.relays.empty() && graph.node(group.info.relays[0]).is("Relu");
    return group.info.tensors[startsWithRelu ? 1 : 0];
}

/// Empty if the tensor would not get clearly narrower.
std::vector<float> offsetsFor(const ChannelGroup& group, const TensorStatistics& seen, bool isRectified) {
    if (seen.channels.size() != group.size()) return {};
    std::vector<float> offsets(group.size());
    Range after{0, 0};
    float before = 0;
    float narrowed = 0;
    for (size_t c = 0; c < offsets.size(); ++c) {
        const Range range = seen.channels[c].range;
        const float offset = isRectified ? std::max(range.min - kSafetyShare * (range.max - range.min), 0.F)
                                         : (range.min + range.max) / 2;
        offsets[c] = group.frozen[c] ? 0 : offset;
        const Range moved{range.min - offsets[c], range.max - offsets[c]};
        after = after.united(moved);
        before += range.magnitude();
        narrowed += moved.magnitude();
    }
    const Range whole = seen.range.withZero();
    const float widthRatio = (after.max - after.min) / (whole.max - whole.min);
    // Narrower channels pay even under an unchanged range, once equalization spreads them out.
    return widthRatio < kWorthAbsorbing || (widthRatio <= 1 && narrowed < kWorthAbsorbing * before)
               ? offsets
               : std::vector<float>();
}

}  // namespace

PassReport absorbBias(Graph& graph, Statistics& statistics, const Samples& samples, const Context& context) {
    std::vector<ChannelGroup> groups = findChannelGroups(graph);
    std::erase_if(groups, [&](const ChannelGroup& group) { return !passesOffsets(graph, group); });
    Names watched;
    for (const ChannelGroup& group : groups) watched.push_back(observedTensor(graph, group));
    collectMissing(statistics, graph, watched, samples, context);

    PassReport report;
    NameSource names(graph);
    for (size_t i = 0; i < groups.size(); ++i) {
        const ChannelGroup& group = groups[i];
        const bool isRectified = std::ranges::any_of(
            group.info.relays, [&](const std::string& name) { return graph.node(name).is("Relu"); });
        std::vector<float> offsets = offsetsFor(group, *statistics.at(watched[i]), isRectified);
        if (offsets.empty()) continue;
        for (const std::string& name : group.info.consumers) {
            const Layer layer = Layer::of(graph, graph.node(name)).value();
            const std::vector<float> own = group.maps.at(graph.node(name).input(0)).spread(offsets);
            std::vector<float> shift(layer.outputs());
            layer.forEachRun(graph.constants.at(layer.weight).floats(), [&](auto run, size_t out, size_t in) {
                shift[out] += std::accumulate(run.begin(), run.end(), 0.F) * own[in];
            });
            report.changedTensors.insert(graph.node(name).is("MatMul") ? graph.node(name).output() : group.info.id);
            shiftBias(graph, name, shift, names);
            report.changedNodes.insert(name);
        }
        std::ranges::transform(offsets, offsets.begin(), std::negate());
        shiftBias(graph, group.info.producers[0], offsets, names);
        report.changedNodes.insert(group.info.producers[0]);
        report.changedTensors.insert(group.info.tensors.begin(), group.info.tensors.end());
    }
    graph.prune();
    return report;
}

}  // namespace equant
