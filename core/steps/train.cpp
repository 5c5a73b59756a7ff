
#include "core/steps/curves.h"
#include "core/steps/drafting.h"
#include "core/steps/option_group.h"
#include "core/train/training.h"
#include "core/train/training_placement.h"

namespace equant {
namespace {

/// Paddle's placement, calibrated, without the nodes that the draft keeps in float.
Plan paddlePlanFor(Document& draft, const Samples& samples, const Context& context) {
    const Graph& graph = *draft.graph;
    Plan plan = placeLikePaddle(graph, draft.target, placementFor(draft.recipe));
    for (auto& [name, planned] : plan.nodes) {
        if (const NodePlan* before = draft.plan->node(name)) planned.active = before->active;
    }
    collectMissing(draft.statistics, graph, sourcesOf(plan), samples, context);
    const GraphIndex index(graph);
    for (auto& [id, group] : plan.groups) {
        group.adopt(proposeFor(graph, index, group, draft.statistics, calibrationFor(draft)));
    }
    return plan;
}

/// Training keeps its best state, so it needs samples of its own to pick that by.
std::pair<Samples, Samples> partedForValidation(const Samples& samples) {
    // An eighth costs the training little, and beyond a thousand the choice no longer changes.
    return samples.splitAt(samples.size() - std::min<size_t>(samples.size() / 8, 1024));
}

PassReport trainDraft(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    const auto options = draft.recipe.options.get<TrainingOptions>();
    const bool likePaddle = options.placement == TrainingPlacement::Paddle;
    const double placing = likePaddle ? 0.05 : 0;
    Training training(*draft.graph,
                      likePaddle ? paddlePlanFor(draft, work.samples, context.part(0, placing)) : *draft.plan, options);
    const auto [learned, validation] = partedForValidation(work.samples);
    PassReport report =
        training.train(learned, validation, draft.recipe.seed, context.part(placing, 1), startCurve(work, false));
    draft.plan = training.convert(draft.target);
    return report;
}

}  // namespace

Step trainStep() {
    return {.name = kTrainStep,
            .about = Message{"step-train", "Train", "Trains the model through its quantizers."},
            .stage = Step::Stage::Learning,
            .plot = Step::Plot::Curve,
            .cost = 400,
            .options = optionGroupOf<TrainingOptions>(),
            .isUsual = [](const Recipe&) { return false; },
            .needsWholeModel = true,
            // A training set is large, and training moves the scales anyway.
            .mostPlanningSamples = 2048,
            .learnsLabels = [](const Recipe& recipe) { return recipe.options.get<TrainingOptions>().useLabels; },
            .refine = trainDraft};
}

}  // namespace equant
