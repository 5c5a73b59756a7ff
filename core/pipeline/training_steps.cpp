#include "core/pipeline/training_steps.h"

#include "core/pipeline/drafting.h"
#include "core/train/learned_rounding.h"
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

}  // namespace

PassReport runTrainingStep(Document& draft, Step step, const Samples& fit, const Samples& heldOut,
                           const Context& context, const Observer& observer) {
    const Recipe& recipe = draft.recipe;
    // A new run replaces the curve of an earlier one of its kind.
    std::erase_if(draft.trainingCurve,
                  [&](const TrainingPoint& point) { return point.block.empty() == (step == Step::Train); });
    const auto onPoint = [&](const TrainingPoint& point) {
        draft.trainingCurve.push_back(point);
        if (observer.onTraining) observer.onTraining(point);
    };
    if (step == Step::LearnRounding) {
        RoundingOptions options = recipe.rounding;
        // Weight-only models get this step without asking for it, so it has to be quick.
        const bool isAskedFor = recipe.preset == Preset::Best || recipe.steps.contains(nameOf(step));
        if (!isAskedFor && recipe.activations == Precision::Float && options.method == RoundingMethod::Auto)
            options.method = RoundingMethod::Gptq;
        return learnRounding(*draft.graph, *draft.plan, draft.target, options, fit, recipe.seed, context, onPoint);
    }
    const bool likePaddle = recipe.training.placement == TrainingPlacement::Paddle;
    const double placing = likePaddle ? 0.05 : 0;
    Training training(*draft.graph, likePaddle ? paddlePlanFor(draft, fit, context.part(0, placing)) : *draft.plan,
                      recipe.training);
    PassReport report = training.train(fit, heldOut, recipe.seed, context.part(placing, 1), onPoint);
    draft.plan = training.convert(draft.target);
    return report;
}

}  // namespace equant
