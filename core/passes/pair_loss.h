#pragma once

#include "core/calibrate/calibration.h"
#include "core/passes/channel_groups.h"
#include "core/run/activation_cache.h"

namespace equant {

/// How the model is going to be quantized, which is what a pair's loss depends on.
struct LossSetting {
    const Target& target;
    PlacementOptions placement;
    /// Bias correction will remove each output channel's mean error, so the loss leaves it out.
    bool centred = false;
};

/// A group's nodes as a graph of their own, whose outputs are those of the consumers.
Graph cutOut(const Graph& graph, const ChannelGroup& group);

/// The statistics of the group's tensors after scaling. Ranges and sums follow exactly; histograms are dropped.
void rescaleStatistics(Statistics& statistics, const ChannelGroup& group, std::span<const float> scales);

/// How much each channel of an output counts, by the output's name. Outputs that are not listed count evenly.
using ChannelWeights = std::map<std::string, std::vector<float>>;

/// Measures how far a quantized pair's output lies from its float output, for any scales.
class PairLoss {
public:
    /// `cache` must hold the inputs of `part`, which is cutOut(group).
    PairLoss(const Graph& part, const ChannelGroup& group, const Plan& plan, const Statistics& statistics,
             const LossSetting& setting, const ActivationCache& cache, const Context& context);

    /// The mean squared error for each vector of scales. The first is the standing one. A later one that is clearly
    /// above `threshold` times that after some of the samples is estimated from those alone.
    [[nodiscard]] std::vector<double> measure(const std::vector<std::vector<float>>& trials, double threshold,
                                              const ChannelWeights& weights) const;

private:
    [[nodiscard]] Graph quantized(std::span<const float> scales) const;

    const Graph& m_part;
    const ChannelGroup& m_group;
    Plan m_plan;
    Statistics m_statistics;
    const LossSetting& m_setting;
    const ActivationCache& m_cache;
    Context m_context;
};

}  // namespace equant
