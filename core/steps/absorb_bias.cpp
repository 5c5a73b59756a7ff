#include "core/passes/absorb_bias.h"

#include "core/steps/step.h"

namespace equant {

Step absorbBiasStep() {
    return {.name = "absorb-bias",
            .about = Message{"step-absorb-bias", "Absorb bias",
                             "Moves a channel's offset into the next layer, which narrows the tensor between them."},
            .serves = Step::Serves::Ranges,
            .record = Step::Record::Mixed,
            .rewrite =
                [](Graph& graph, const StepWork& work, const Context& context) {
                    return absorbBias(graph, work.draft.statistics, work.samples, context);
                },
            // Other samples may fall below the offset that these show.
            .isExact = false,
            .onlyRescales = true};
}

}  // namespace equant
