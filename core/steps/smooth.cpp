#include "core/passes/smooth.h"

#include "core/steps/drafting.h"
#include "core/steps/option_group.h"

namespace equant {

Step smoothStep() {
    return {.name = "smooth",
            .about = Message{"step-smooth", "Smooth",
                             "Moves the outlier channels of an input, or of a transformer's activations, into the "
                             "weights that read them."},
            .cost = 1,
            .options = optionGroupOf<SmoothOptions>(),
            .isUsual =
                [](const Recipe& recipe) {
                    const Precision helped = recipe.activations == Precision::Float ? Precision::Int4 : Precision::Int8;
                    return wantsRepairs(recipe) && (recipe.hasRanges() || recipe.startingWeights() == helped);
                },
            .serves = Step::Serves::IntegerLayers,
            .rewrite =
                [](Graph& graph, const StepWork& work, const Context& context) {
                    Document& draft = work.draft;
                    return smoothActivations(graph, draft.recipe.options.get<SmoothOptions>(),
                                             {draft.target, placementFor(draft.recipe), work.samples, draft.statistics},
                                             context);
                },
            .onlyRescales = true};
}

}  // namespace equant
