#include "core/passes/clean_channels.h"

#include "core/steps/step.h"

namespace equant {

Step cleanChannelsStep() {
    return {
        .name = "clean-channels",
        .about =
            Message{"step-clean-channels", "Clean up channels",
                    "Shrinks the weights of dead and constant channels, which would otherwise set a layer's range."},
        .serves = Step::Serves::Ranges,
        .record = Step::Record::Mixed,
        .rewrite =
            [](Graph& graph, const StepWork& work, const Context& context) {
                return cleanChannels(graph, work.draft.statistics, work.samples, context);
            },
        // A channel that is dead in these samples may not be in others.
        .isExact = false};
}

}  // namespace equant
