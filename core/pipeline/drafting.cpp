#include "core/pipeline/drafting.h"

#include "core/passes/absorb_bias.h"
#include "core/passes/clean_channels.h"
#include "core/passes/correct_bias.h"
#include "core/passes/equalize.h"
#include "core/passes/smooth.h"
#include "core/passes/split_channels.h"
#include "core/passes/split_layers.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

bool isPerTensor(const Document& document) {
    return document.recipe.granularity.value_or(document.target.granularity) == Granularity::Tensor;
}

PassReport equalizeDraft(Document& draft, Graph& graph, const Samples& samples, const Context& context,
                         const Observer& observer, const Names& only) {
    EqualizeOptions options = draft.recipe.equalize;
    if (!options.bounds) options.bounds = isPerTensor(draft) ? BoundCrossing::Any : BoundCrossing::Fused;
    Equalization result;
    if (options.method == EqualizeMethod::Dfq && only.empty()) {
        result = equalizeWithoutData(graph, options);
    } else {
        const LossSetting setting{draft.target, placementFor(draft.recipe), isInEffect(draft, Step::CorrectBias)};
        result =
            equalizeBySearch(graph, options, {setting, samples, draft.statistics, only, observer.onTrial}, context);
    }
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
    return std::move(result.report);
}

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
    return {recipe.weights, recipe.activations, recipe.granularity, recipe.blockSize};
}

CalibrationOptions calibrationFor(const Document& document) {
    const auto bounds = document.recipe.equalize.bounds;
    CalibrationOptions options{document.calibrator, document.recipe.percentile,
                               bounds ? bounds == BoundCrossing::Any : isPerTensor(document)};
    if (document.recipe.calibrator == Calibrator::Auto && document.calibrator != Calibrator::MinMax)
        options.weightSearch = WeightSearch::Nearby;
    if (isInEffect(document, Step::ClipWeights)) options.weightSearch = WeightSearch::Clipping;
    options.correctsBias = isInEffect(document, Step::CorrectBias);
    return options;
}

bool isInEffect(const Document& document, Step step) {
    return std::ranges::any_of(document.steps, [&](const StepReport& report) {
        return report.step == step && (report.verdict == Verdict::Kept || report.verdict == Verdict::Applied);
    });
}

PassReport runFloatPass(Document& draft, Step step, const Samples& samples, const Context& context,
                        const Observer& observer, const Names& only) {
    Graph graph = *draft.graph;
    PassReport report;
    switch (step) {
        case Step::Smooth:
            report = smoothActivations(graph, draft.recipe.smooth,
                                       {draft.target, placementFor(draft.recipe), samples, draft.statistics}, context);
            break;
        case Step::CleanChannels: report = cleanChannels(graph, draft.statistics, samples, context); break;
        case Step::AbsorbBias: report = absorbBias(graph, draft.statistics, samples, context); break;
        case Step::Equalize: report = equalizeDraft(draft, graph, samples, context, observer, only); break;
        case Step::SplitChannels: report = splitChannels(graph); break;
        case Step::SplitLayers: report = splitLayers(graph, draft.recipe.split, draft.recipe.seed); break;
        default: throw std::logic_error(nameOf(step) + " is no float pass");
    }
    if (report.changedNodes.empty()) return report;
    draft.graph = std::make_shared<const Graph>(std::move(graph));
    for (const std::string& tensor : report.changedTensors) draft.statistics.erase(tensor);
    return report;
}

void planAfresh(Document& draft, const Samples& samples, const Context& context) {
    const bool correctsBias = isInEffect(draft, Step::CorrectBias);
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
    for (const auto& [name, table] : draft.plan->tables) fresh.setActive(name, table.active);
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
    if (isInEffect(draft, Step::CorrectBias)) {
        correctBias(graph, fresh, draft.target, samples, context.part(0.4, 1), &change.changedNodes);
    }
    draft.plan = std::move(fresh);
}

void forgetMeasurements(Document& draft) {
    draft.evaluation.reset();
    draft.layerErrors.clear();
    draft.splitSuggestions.clear();
    draft.exportedFiles.clear();
}

}  // namespace equant
