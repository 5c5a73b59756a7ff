#include "core/passes/split_channels.h"

#include "core/steps/step.h"

namespace equant {

Step splitChannelsStep() {
    return {
        .name = "split-channels",
        .about = Message{"step-split-channels", "Split channels", "Duplicates outlier channels at half the weight."},
        .cost = 4,
        .isUsual = [](const Recipe&) { return false; },
        // The new channels cost run time, so a gain that could be chance is not enough.
        .leastGainDb = 0.3,
        .rewrite = [](Graph& graph, const StepWork&, const Context&) { return splitChannels(graph); },
        .needsSamples = [](const Recipe&) { return false; }};
}

}  // namespace equant
