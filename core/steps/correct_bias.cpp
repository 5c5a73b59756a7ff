#include "core/passes/correct_bias.h"

#include "core/steps/step.h"

namespace equant {

Step correctBiasStep() {
    return {.name = "correct-bias",
            .about = Message{"step-correct-bias", "Correct bias",
                             "Moves each layer's bias so that its mean output is that of the float model."},
            // The shifts belong to particular scales and roundings.
            .stage = Step::Stage::Learning,
            .record = Step::Record::Good,
            .refine = [](const StepWork& work, const Context& context) {
                Document& draft = work.draft;
                draft.refinements.correctsBias = true;
                // Balanced rounding has matched the other layers' means already.
                NameSet layers;
                for (const auto& [name, planned] : draft.plan->nodes) {
                    if (planned.refinedWeights.isNull() || planned.biasShift.empty()) layers.insert(name);
                }
                return correctBias(*draft.graph, *draft.plan, draft.target, work.samples, context, &layers);
            }};
}

}  // namespace equant
