#include "core/calibrate/weight_scales.h"
#include "core/passes/correct_bias.h"
#include "core/quant/weights.h"
#include "core/steps/step.h"

namespace equant {
namespace {

PassReport clipWeights(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    draft.refinements.clipsWeights = true;
    const bool correctsBias = draft.refinements.correctsBias;
    const NameSet changed = chooseWeightScales(*draft.graph, *draft.plan, draft.statistics, WeightSearch::Clipping,
                                               !correctsBias, context.part(0, 0.3));
    protectBiases(*draft.graph, *draft.plan);
    if (correctsBias && !changed.empty())
        correctBias(*draft.graph, *draft.plan, draft.target, work.samples, context.part(0.3, 1));
    return {.changedNodes = changed};
}

}  // namespace

Step clipWeightsStep() {
    return {.name = "clip-weights",
            .about = Message{"step-clip-weights", "Clip weights",
                             "Narrows each weight scale to the one with the least error."},
            // With 8 bits and a scale for each channel, there is nothing to gain.
            .isUsual =
                [](const Recipe& recipe) {
                    return wantsRepairs(recipe) &&
                           (recipe.startingWeights() == Precision::Int4 ||
                            recipe.granularity.value_or(loadTarget(recipe.target).granularity) != Granularity::Channel);
                },
            .refine = clipWeights};
}

}  // namespace equant
