#include "core/steps/step.h"
#include "core/train/learned_rounding.h"

namespace equant {

Step balanceRoundingStep() {
    return {
        .name = "balance-rounding",
        .about = Message{"step-balance-rounding", "Balance rounding",
                         "Rounds the weights of each filter so that their errors cancel."},
        .stage = Step::Stage::Learning,
        .cost = 6,
        // Learned rounding starts with the same.
        .isUsual =
            [](const Recipe& recipe) { return wantsRepairs(recipe) && !steps().at(kLearnRoundingStep).runsIn(recipe); },
        .record = Step::Record::Good,
        .refine =
            [](const StepWork& work, const Context& context) {
                Document& draft = work.draft;
                return learnRounding(*draft.graph, *draft.plan, draft.target, {.method = RoundingMethod::Gptq},
                                     work.samples, draft.recipe.seed, context);
            }};
}

}  // namespace equant
