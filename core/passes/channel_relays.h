#pragma once

#include "core/passes/channel_groups.h"

namespace equant {

/// For a homogeneous operator with one data input: where the channels of `input` lie in each of its outputs. Empty if
/// the node mixes channels, or if no scale passes through it.
std::vector<ChannelMap> relayChannels(const Graph& graph, const Node& node, const ChannelMap& input);

}  // namespace equant
