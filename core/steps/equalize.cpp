#include "core/passes/equalize.h"

#include "core/base/text.h"
#include "core/graph/patterns.h"
#include "core/steps/drafting.h"
#include "core/steps/option_group.h"

namespace equant {
namespace {

EqualizeMethod methodIn(const Recipe& recipe) { return recipe.options.get<EqualizeOptions>().method; }

void recordPairs(Document& draft, Equalization& result) {
    for (PairInfo& pair : result.pairs) {
        const auto earlier = std::ranges::find(draft.pairs, pair.id, &PairInfo::id);
        if (earlier == draft.pairs.end() || earlier->scales.empty()) continue;
        pair.scales.resize(earlier->scales.size(), 1);
        std::ranges::transform(pair.scales, earlier->scales, pair.scales.begin(), std::multiplies());
    }
    draft.pairs = std::move(result.pairs);
    const size_t firstRound = draft.trials.empty() ? 0 : draft.trials.back().round + 1;
    for (PairTrial& trial : result.trials) {
        trial.round += firstRound;
        draft.trials.push_back(std::move(trial));
    }
}

PassReport equalizeDraft(Graph& graph, const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    auto options = draft.recipe.options.get<EqualizeOptions>();
    if (!options.bounds) options.bounds = isPerTensor(draft) ? BoundCrossing::Any : BoundCrossing::Fused;
    Equalization result;
    if (options.method == EqualizeMethod::Dfq && work.only.empty()) {
        result = equalizeWithoutData(graph, options);
    } else {
        const LossSetting setting{draft.target, placementFor(draft.recipe),
                                  steps().at("correct-bias").runsIn(draft.recipe)};
        result = equalizeBySearch(
            graph, options,
            {setting, work.samples, draft.statistics, work.only, work.observer.onTrial,
             work.only.empty() && contains(draft.triedSteps, "smooth") && !countPatterns(graph).empty()},
            context);
    }
    recordPairs(draft, result);
    return std::move(result.report);
}

}  // namespace

Step equalizeStep() {
    return {.name = kEqualizeStep,
            .about = Message{"step-equalize", "Equalize",
                             "Rescales the channels between two layers so that one scale suits them all."},
            .plot = Step::Plot::PairLosses,
            .cost = 7,
            .options = optionGroupOf<EqualizeOptions>(),
            .insists =
                [](const Recipe& recipe) {
                    return methodIn(recipe) == EqualizeMethod::Off ? std::optional(false) : std::nullopt;
                },
            .serves = Step::Serves::Ranges,
            .record = Step::Record::Good,
            .rewrite = equalizeDraft,
            .onlyRescales = true,
            .needsSamples = [](const Recipe& recipe) { return methodIn(recipe) == EqualizeMethod::Ssd; }};
}

}  // namespace equant
