#pragma once

#include "core/passes/options.h"
#include "core/passes/pass_report.h"

namespace equant {

/// Which of a group's channels lies at each position along one axis of a tensor.
struct ChannelMap {
    int axis = 1;
    int rank = 0;
    std::vector<size_t> channels;

    /// One value for each position, from one for each of the group's channels.
    [[nodiscard]] std::vector<float> spread(std::span<const float> values) const;
};

/// Channels that run from some layers to others only through operators with `f(s·x) = s·f(x)` for `s > 0`. Scaling
/// them up in the producers and down in the consumers keeps the float result.
struct ChannelGroup {
    PairInfo info;
    std::vector<bool> frozen;  ///< for each channel: something that no scale passes through reads it too
    std::map<std::string, ChannelMap> maps;

    [[nodiscard]] size_t size() const { return frozen.size(); }
    [[nodiscard]] Names nodes() const;

    /// The largest magnitude among the weights that produce, or consume, each channel; 1 where no weighted layer does.
    [[nodiscard]] std::vector<float> producerRanges(const Graph& graph) const;
    [[nodiscard]] std::vector<float> consumerRanges(const Graph& graph) const;
    /// The ReLU6-like upper bound of each channel, infinite where there is none; empty if no channel has one.
    [[nodiscard]] std::vector<float> bounds(const Graph& graph) const;

    /// A Clip on the way becomes a Relu and a Min with a bound for each channel, which outdates this group.
    PassReport applyScales(Graph& graph, std::span<const float> scales) const;
};

/// In the order of their last consumers. The graph must be normalized. Layers with tied weights are in none.
std::vector<ChannelGroup> findChannelGroups(const Graph& graph);

/// The axis of a Mul by one constant for each channel, which can absorb any scale.
std::optional<int> scaleAxisOf(const Graph& graph, const Node& node);

}  // namespace equant
