#include "core/pipeline/pipeline.h"

#include "core/analysis/data_check.h"
#include "core/base/text.h"
#include "core/export/target_check.h"
#include "core/graph/layer.h"
#include "core/passes/channel_groups.h"
#include "core/pipeline/judged_steps.h"

namespace equant {
namespace {

constexpr Message kFinalScales{"final-scales", "Fitting the final scales to all samples"};
constexpr Message kWeakVerdicts{"weak-verdicts",
                                "The steps were judged on only %1 samples, so their verdicts are weak.",
                                "Give at least 32 samples."};
constexpr Message kFormatRefused{"format-refused", "The target '%1' has no format '%2'.", "Choose one of: %3."};

/// Each step's cost in float passes over the samples, roughly. It paces the progress bar and the time estimate.
double costOf(Step step) {
    constexpr std::array kCosts{2.0, 1.0, 3.0, 3.0, 3.0, 14.0, 4.0, 4.0, 3.0, 150.0, 400.0};
    return kCosts.at(size_t(step));
}

constexpr double kSettlingCost = 4;

std::vector<Step> stepsOf(const Recipe& recipe) {
    std::vector<Step> steps = allSteps();
    std::erase_if(steps, [&](Step step) { return !recipe.runs(step); });
    return steps;
}

double totalCost(const std::vector<Step>& steps) {
    double cost = steps.size() > 1 ? kSettlingCost : 0;
    for (const Step step : steps) cost += costOf(step);
    return cost;
}

/// Fails on anything that can be known before the samples are read.
Document startingPoint(const Document& document, const Recipe& recipe) {
    requireQuantizable(document);
    recipe.validate();
    Document draft{.source = document.source,
                   .original = document.original,
                   .graph = document.original,
                   .recipe = recipe,
                   .target = loadTarget(recipe.target),
                   .calibrator = recipe.calibrator,
                   .modelFindings = document.modelFindings,
                   .earlierRuns = document.earlierRuns,
                   .corpus = document.corpus};
    draft.recipe.edits.clear();
    if (document.evaluation) draft.earlierRuns.push_back({document.recipe, *document.evaluation});
    if (recipe.format && !contains(draft.target.formats, *recipe.format)) {
        Names formats;
        for (const ExportFormat format : draft.target.formats) formats.push_back(nameOf(format));
        throw Error(failure(kFormatRefused, draft.target.name, nameOf(*recipe.format), joined(formats)));
    }
    requireTargetTakesModel(*draft.graph, draft.target);
    for (const std::string& name : recipe.keepFloat) std::ignore = draft.graph->node(name);
    if (recipe.runs(Step::SplitLayers)) {
        Document probe = draft;
        runFloatPass(probe, Step::SplitLayers, {}, {}, {});
    }
    for (const ChannelGroup& group : findChannelGroups(*draft.graph)) draft.pairs.push_back(group.info);
    return draft;
}

void calibrateOnly(Document& draft, const Context& context, const Observer& observer) {
    if (observer.onStepStarted) observer.onStepStarted(Step::Calibrate);
    const Stopwatch clock;
    planAfresh(draft, draft.corpus->calibration(), context.part(0, 1, describe(Step::Calibrate)));
    draft.originalStatistics = draft.statistics;
    draft.steps.push_back({.step = Step::Calibrate, .seconds = clock.seconds()});
    if (observer.onStepFinished) observer.onStepFinished(draft.steps.back());
}

void runJudged(Document& draft, const std::vector<Step>& steps, const Context& context, const Observer& observer) {
    const double total = totalCost(steps);
    double done = 0;
    const auto share = [&](double cost) {
        done += cost;
        return context.part((done - cost) / total, done / total);
    };
    StepRunner runner(draft, observer, false);
    const auto learning = std::ranges::find_if(steps, [](Step step) { return step >= Step::LearnRounding; });
    for (const Step step : std::span(steps.begin(), learning)) {
        runner.run(step, share(costOf(step)));
        if (step == Step::Calibrate) draft.originalStatistics = draft.statistics;
    }
    // What is learned belongs to particular scales, so those are final before it starts.
    runner.settle(share(kSettlingCost).part(0, 1, kFinalScales));
    for (const Step step : std::span(learning, steps.end())) runner.run(step, share(costOf(step)));
    if (draft.steps.back().weak)
        draft.runFindings.push_back(warning(kWeakVerdicts, draft.corpus->parts(context).heldOut.size()));
}

}  // namespace

Document runRecipe(const Document& document, const Recipe& recipe, const Context& context, const Observer& observer) {
    Document draft = startingPoint(document, recipe);
    draft.runFindings = checkSampleCount(Corpus::of(draft, context).calibration().size());
    const std::vector<Step> steps = stepsOf(recipe);
    const double stepsShare = recipe.edits.empty() ? 1 : 0.9;
    if (steps.size() == 1) {
        calibrateOnly(draft, context.part(0, stepsShare), observer);
    } else {
        runJudged(draft, steps, context.part(0, stepsShare), observer);
    }
    for (size_t i = 0; i < recipe.edits.size(); ++i) {
        draft = applyEdit(draft, recipe.edits[i], context.part(stepsShare, 1).nth(i, recipe.edits.size()), observer);
    }
    return draft;
}

Document transformModel(const Document& document, const Recipe& recipe, const Context& context,
                        const Observer& observer) {
    Document draft = startingPoint(document, recipe);
    draft.recipe.equalize.addScales = false;
    std::vector<Step> steps = stepsOf(recipe);
    std::erase_if(steps, [](Step step) { return step < Step::CleanChannels || step > Step::SplitLayers; });
    for (size_t i = 0; i < steps.size(); ++i) {
        const Step step = steps[i];
        const Stopwatch clock;
        const bool needsData =
            step < Step::Equalize || (step == Step::Equalize && recipe.equalize.method == EqualizeMethod::Ssd);
        const Samples samples = needsData ? Corpus::of(draft, context).calibration() : Samples();
        PassReport change =
            runFloatPass(draft, step, samples, context.nth(i, steps.size()).part(0, 1, describe(step)), observer);
        draft.steps.push_back({.step = step,
                               .verdict = change.changedNodes.empty() ? Verdict::NoChange : Verdict::Applied,
                               .seconds = clock.seconds(),
                               .changed = {change.changedNodes.begin(), change.changedNodes.end()},
                               .notes = std::move(change.notes)});
    }
    return draft;
}

double estimateSeconds(const Document& document, const Recipe& recipe, size_t samples, double secondsPerSample) {
    constexpr double kVerifyingCost = 2;
    // Loading each layer into the runtime takes time of its own, however few the samples are.
    constexpr double kSecondsPerLayer = 0.0012;
    const auto layers = double(std::ranges::count_if(document.original->nodes, isWeightedOp));
    const auto used = double(recipe.samples > 0 ? std::min(recipe.samples, samples) : samples);
    const double cost = totalCost(stepsOf(recipe));
    const double learning = recipe.runs(Step::LearnRounding) ? 30 : 0;
    return 0.3 + learning + cost * (used * secondsPerSample + layers * kSecondsPerLayer) +
           kVerifyingCost * double(samples) * secondsPerSample;
}

}  // namespace equant
