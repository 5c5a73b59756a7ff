#include "core/steps/drafting.h"

#include "core/passes/correct_bias.h"
#include "core/planner/options.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

void carryOverNodes(const Document& draft, Plan& fresh, const PassReport& change) {
    for (const Node& node : draft.graph->nodes) {
        const NodePlan* old = draft.plan->node(node.name);
        if (old == nullptr) continue;
        const auto entry = fresh.nodes.find(node.name);
        const bool isChanged = change.changedNodes.contains(node.name);
        if (entry == fresh.nodes.end()) {
            if (isChanged) continue;
            // The user quantized it, against the placement.
            fresh.nodes[node.name] = *old;
            for (const std::string& tensor : old->tensorsOf(node)) {
                if (const ScaleGroup* group = draft.plan->group(tensor)) fresh.addGroup(tensor, group->scheme);
            }
            continue;
        }
        NodePlan& planned = entry->second;
        planned.active = old->active;
        planned.isDynamic = old->isDynamic;
        if (old->weights && old->inputs.empty()) {
            planned.inputs.clear();
            planned.outputs.clear();
        } else if (planned.inputs.empty()) {
            planned.inputs = old->inputs;
            planned.outputs = old->outputs;
        }
        planned.weights = old->weights && isChanged
                              ? fitWeights(draft.graph->constants.at(node.input(1)), *old->weights)
                              : old->weights;
        if (isChanged) continue;
        planned.refinedWeights = old->refinedWeights;
        planned.biasShift = old->biasShift;
        planned.guard = old->guard;
    }
}

}  // namespace

PlacementOptions placementFor(const Recipe& recipe) {
    return {.weights = recipe.startingWeights(),
            .activations = recipe.hasRanges() ? recipe.activations.value_or(Precision::Int8) : Precision::Float,
            .granularity = recipe.granularity,
            .blockSize = recipe.blockSize,
            .isDynamic = recipe.activations == Precision::Dynamic,
            .wideEnds = recipe.wideEnds,
            .widenings = recipe.options.get<PlannerChoices>().fastest.widenings};
}

CalibrationOptions calibrationFor(const Document& document) {
    const auto bounds = document.recipe.options.get<EqualizeOptions>().bounds;
    CalibrationOptions options{document.calibrator, document.recipe.percentile,
                               bounds ? bounds == BoundCrossing::Any : isPerTensor(document)};
    if (document.recipe.calibrator == kAutoCalibrator && document.calibrator != kMinMax)
        options.weightSearch = WeightSearch::Nearby;
    if (document.refinements.clipsWeights) options.weightSearch = WeightSearch::Clipping;
    if (document.recipe.data.empty()) options.weightSearch.reset();
    options.correctsBias = document.refinements.correctsBias;
    return options;
}

void recalibrateRanges(Document& draft) {
    const GraphIndex index(*draft.graph);
    for (auto& [id, group] : draft.plan->groups) {
        if (group.chooser != Chooser::Calibrator || group.scheme.precision == Precision::Float) continue;
        group.adopt(proposeFor(*draft.graph, index, group, draft.statistics, calibrationFor(draft)));
    }
    protectBiases(*draft.graph, *draft.plan);
}

bool isPerTensor(const Document& document) {
    return document.recipe.granularity.value_or(document.target.granularity) == Granularity::Tensor;
}

NameSet layersOf(const Plan& plan) {
    NameSet names;
    for (const auto& [name, planned] : plan.nodes) {
        if (planned.weights) names.insert(name);
    }
    return names;
}

Widener widenerFor(const Document& document) {
    return {*document.graph, document.target, document.statistics, placementFor(document.recipe)};
}

void planAfresh(Document& draft, const Samples& samples, const Context& context) {
    const bool correctsBias = draft.refinements.correctsBias;
    const Graph& graph = *draft.graph;
    Plan plan = calibrate(graph, draft.target, placementFor(draft.recipe), calibrationFor(draft), draft.statistics,
                          samples, context.part(0, correctsBias ? 0.4 : 1));
    if (draft.plan) plan.branches = draft.plan->branches;
    for (const std::string& name : draft.recipe.keepFloat) plan.setActive(name, false);
    if (correctsBias) correctBias(graph, plan, draft.target, samples, context.part(0.4, 1));
    draft.plan = std::move(plan);
}

void planAround(Document& draft, const PassReport& change, const Samples& samples, const Context& context) {
    const Graph& graph = *draft.graph;
    Plan fresh = calibrate(graph, draft.target, placementFor(draft.recipe), calibrationFor(draft), draft.statistics,
                           samples, context.part(0, 0.4));
    carryOverNodes(draft, fresh, change);
    fresh.branches = draft.plan->branches;
    fresh.rewrites = draft.plan->rewrites;
    for (const auto& [name, table] : draft.plan->tables) fresh.setActive(name, table.active);
    fresh.storing = draft.plan->storing;
    fresh.dynamic = draft.plan->dynamic;
    const GraphIndex index(graph);
    for (auto& [id, group] : fresh.groups) {
        const ScaleGroup* old = draft.plan->group(id);
        if (old == nullptr) continue;
        const auto isChanged = [&](const std::string& tensor) { return change.changedTensors.contains(tensor); };
        if (old->members == group.members && std::ranges::none_of(group.members, isChanged)) {
            group = *old;
        } else if (old->scheme != group.scheme || group.range.empty()) {
            group.scheme = old->scheme;
            collectMissing(draft.statistics, graph, group.sources, samples, context.quiet());
            group.range = proposeFor(graph, index, group, draft.statistics, calibrationFor(draft)).range;
        }
    }
    protectBiases(graph, fresh);
    if (draft.refinements.correctsBias) {
        correctBias(graph, fresh, draft.target, samples, context.part(0.4, 1), &change.changedNodes);
    }
    draft.plan = std::move(fresh);
}

void forgetMeasurements(Document& draft) {
    draft.evaluation.reset();
    draft.layerErrors.clear();
    draft.layerTimes.clear();
    draft.remedies.reset();
    draft.splitSuggestions.clear();
    draft.exportedFiles.clear();
}

}  // namespace equant
