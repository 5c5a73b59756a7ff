#include "core/passes/balance_rounding.h"

#include "core/passes/correct_bias.h"
#include "core/steps/step.h"

namespace equant {
namespace {

constexpr const char* kBalanceRoundingStep = "balance-rounding";

PassReport balanceDraft(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    // Unasked, it only wins back what bounded pairs cost. Other targets export as they always have.
    if (!draft.target.weights.boundedPairs && !draft.recipe.steps.contains(kBalanceRoundingStep)) return {};
    const bool correctsBias = draft.refinements.correctsBias;
    const NameSet changed =
        balanceRounding(*draft.graph, *draft.plan, work.samples, !correctsBias, context.part(0, 0.4));
    if (correctsBias && !changed.empty())
        correctBias(*draft.graph, *draft.plan, draft.target, work.samples, context.part(0.4, 1));
    return {.changedNodes = changed};
}

}  // namespace

Step balanceRoundingStep() {
    return {
        .name = kBalanceRoundingStep,
        .about = Message{"step-balance-rounding", "Balance rounding",
                         "Rounds the weights of each filter so that their errors cancel."},
        .stage = Step::Stage::Learning,
        .cost = 2,
        // Learned rounding does the same more thoroughly.
        .isUsual =
            [](const Recipe& recipe) { return wantsRepairs(recipe) && !steps().at("learn-rounding").runsIn(recipe); },
        .record = Step::Record::Good,
        .refine = balanceDraft};
}

}  // namespace equant
