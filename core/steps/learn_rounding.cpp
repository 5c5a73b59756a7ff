#include "core/steps/curves.h"
#include "core/steps/option_group.h"
#include "core/train/learned_rounding.h"

namespace equant {
namespace {

constexpr const char* kLearnRoundingStep = "learn-rounding";

PassReport roundDraft(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    const Recipe& recipe = draft.recipe;
    auto options = recipe.options.get<RoundingOptions>();
    // Weight-only and smallest models get this step without asking for it, so it has to be quick.
    const bool isAskedFor = recipe.preset == Preset::Best || recipe.steps.contains(kLearnRoundingStep);
    if (!isAskedFor && options.method == RoundingMethod::Auto) options.method = RoundingMethod::Gptq;
    return learnRounding(*draft.graph, *draft.plan, draft.target, options, work.samples, recipe.seed, context,
                         startCurve(work, true));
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
        .isUsual =
            [](const Recipe& recipe) {
                return recipe.preset == Preset::Best || (wantsRepairs(recipe) && recipe.optimize == Aim::Size) ||
                       (wantsRepairs(recipe) && !recipe.hasRanges() &&
                        (recipe.activations == Precision::Float || recipe.weights != Precision::Int8));
            },
        .refine = roundDraft};
}

}  // namespace equant
