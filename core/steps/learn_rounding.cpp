#include "core/steps/curves.h"
#include "core/steps/option_group.h"
#include "core/train/learned_rounding.h"

namespace equant {
namespace {

PassReport roundDraft(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    const Recipe& recipe = draft.recipe;
    return learnRounding(*draft.graph, *draft.plan, draft.target, recipe.options.get<RoundingOptions>(), work.samples,
                         recipe.seed, context, startCurve(work, true));
}

}  // namespace

Step learnRoundingStep() {
    return {
        .name = kLearnRoundingStep,
        .about = Message{"step-learn-rounding", "Learn rounding", "Learns whether to round each weight up or down."},
        .stage = Step::Stage::Learning,
        .plot = Step::Plot::Curve,
        .cost = 150,
        .fixedSeconds = 30,
        .options = optionGroupOf<RoundingOptions>(),
        .isUsual = [](const Recipe& recipe) { return recipe.preset == Preset::Best; },
        .refine = roundDraft};
}

}  // namespace equant
