#include "core/pipeline/pipeline.h"

#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/export/target_check.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/passes/channel_groups.h"
#include "core/pipeline/branch_steps.h"
#include "core/pipeline/goal_step.h"
#include "core/pipeline/judged_steps.h"
#include "core/pipeline/saved_statistics.h"

namespace equant {
namespace {

constexpr Message kFinalScales{"final-scales", "Fitting the final scales to all samples"};
constexpr Message kWeakVerdicts{"weak-verdicts",
                                "The steps were judged on only %1 samples, so their verdicts are weak.",
                                "Give at least 32 samples."};
constexpr Message kStepsSkipped{"steps-skipped", "The run was cut short, so these steps did not finish: %1.",
                                "Allow more time for a better model."};
constexpr Message kFinalFitSkipped{"final-fit-skipped",
                                   "The run was cut short before the final fit, so the scales rest only on the %1 "
                                   "samples that the steps were fitted to.",
                                   "Allow more time for a better model."};
constexpr Message kNothingToKeep{"keep-float-idle",
                                 "Keeping it in float has no effect, since it has no quantizer of its own.",
                                 "An activation that runs inside a layer's kernel follows that layer."};
constexpr Message kFormatRefused{"format-refused", "The target '%1' has no format '%2'.", "Choose one of: %3."};

/// Each step's cost in float passes over the samples, roughly. It paces the progress bar and the time estimate.
double costOf(Step step) {
    constexpr std::array kCosts{2.0, 1.0, 1.0, 3.0, 3.0, 3.0, 14.0, 4.0, 4.0, 3.0, 150.0, 400.0, 50.0};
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
                   .earlierRuns = document.earlierRuns};
    // The files may have been edited since the last run.
    if (document.corpus && document.corpus->isDerived()) draft.corpus = document.corpus;
    draft.recipe.edits.clear();
    if (document.evaluation) draft.earlierRuns.push_back({document.recipe, *document.evaluation});
    if (recipe.format && !contains(draft.target.formats, *recipe.format)) {
        Names formats;
        for (const ExportFormat format : draft.target.formats) formats.push_back(nameOf(format));
        throw Error(failure(kFormatRefused, draft.target.name, nameOf(*recipe.format), joined(formats)));
    }
    requireTargetTakesModel(*draft.graph, draft.target);
    for (const std::string& name : recipe.keepFloat) {
        if (!holdsNode(*draft.graph, name)) std::ignore = draft.graph->node(name);
    }
    if (recipe.runs(Step::SplitLayers)) {
        Document probe = draft;
        runFloatPass(probe, Step::SplitLayers, {}, {}, {});
    }
    for (const ChannelGroup& group : findChannelGroups(*draft.graph)) draft.pairs.push_back(group.info);
    return draft;
}

/// Returns how many samples they rest on.
size_t loadSavedStatistics(Document& draft) {
    SavedStatistics saved{.model = draft.source.hash};
    if (draft.corpus->calibration().areImages()) saved.preprocessing = draft.recipe.preprocessing;
    draft.runFindings = mergeSavedStatistics(saved, draft.recipe);
    draft.statistics = std::move(saved.tensors);
    return saved.samples;
}

/// Runs a recipe's steps on a draft, within its time limit.
class RecipeRun {
public:
    RecipeRun(Document& draft, const Observer& observer)
        : m_draft(draft), m_observer(observer), m_hasGoal(draft.recipe.runs(Step::ReachGoal)) {}

    void run(const Context& context) {
        std::vector<Step> steps = stepsOf(m_draft.recipe);
        const double searchStarts = m_hasGoal ? 1 - costOf(Step::ReachGoal) / totalCost(steps) : 1;
        std::erase(steps, Step::ReachGoal);
        const auto outerLayers = double(std::ranges::count_if(m_draft.graph->nodes, isWeightedOp));
        const double branchesStart = searchStarts * (outerLayers + 1) / double(countLayers(*m_draft.graph) + 1);
        if (steps.size() == 1) {
            calibrateOnly(context.part(0, branchesStart));
        } else {
            runJudged(steps, context.part(0, branchesStart));
        }
        quantizeBranches(m_draft, secondsUntil(m_hasGoal ? 0.9 : 1), context.part(branchesStart, searchStarts),
                         m_observer);
        if (m_hasGoal) reachGoal(m_draft, secondsUntil(1), context.part(searchStarts, 1), m_observer);
        if (m_draft.search && m_draft.search->cutShort) m_skipped.push_back(nameOf(Step::ReachGoal));
        if (!m_skipped.empty()) m_draft.runFindings.push_back(warning(kStepsSkipped, joined(m_skipped)));
    }

private:
    /// Until this share of the time limit is over.
    [[nodiscard]] std::optional<double> secondsUntil(double share) const {
        const auto& limit = m_draft.recipe.goal.timeLimit;
        return limit ? std::optional(*limit * share - m_clock.seconds()) : std::nullopt;
    }

    void calibrateOnly(const Context& context) {
        if (m_observer.onStepStarted) m_observer.onStepStarted(Step::Calibrate);
        const Stopwatch clock;
        const Context named = context.part(0, 1, describe(Step::Calibrate));
        if (m_draft.statistics.empty() && m_draft.recipe.activations != Precision::Float) {
            const Names watched = tensorsToWatch(*m_draft.graph, m_draft.target, placementFor(m_draft.recipe));
            m_draft.corpus->collect(m_draft.statistics, watched, named.part(0, 0.9));
        }
        planAfresh(m_draft, m_draft.corpus->calibration(), named.part(m_draft.statistics.empty() ? 0 : 0.9, 1));
        m_draft.originalStatistics = m_draft.statistics;
        m_draft.steps.push_back({.step = Step::Calibrate, .seconds = clock.seconds()});
        if (m_observer.onStepFinished) m_observer.onStepFinished(m_draft.steps.back());
    }

    void runJudged(std::vector<Step> steps, const Context& context) {
        const Recipe recipe = m_draft.recipe;
        const double total = totalCost(steps);
        double done = 0;
        const auto share = [&](double cost) {
            done += cost;
            return context.part((done - cost) / total, done / total);
        };
        // Saved statistics may hold the held-out samples, so they wait for the final fit.
        Statistics saved = std::exchange(m_draft.statistics, {});
        StepRunner runner(m_draft, m_observer, false);
        runner.run(Step::Calibrate, share(costOf(Step::Calibrate)));
        m_draft.originalStatistics = m_draft.statistics;
        steps.erase(steps.begin());
        // Asking now also refuses a goal that does not suit the model before any time is spent on it.
        const bool asks = m_hasGoal && (recipe.preset == Preset::Fast || recipe.goal.maxDrop);
        if (asks && meetsGoal(m_draft, context.quiet()) && recipe.preset == Preset::Fast) {
            Recipe plain = recipe;
            plain.goal = {};
            std::erase_if(steps, [&](Step step) { return !plain.runs(step); });
        }
        const auto attempt = [&](Step step, double until) {
            if (!runWithin(secondsUntil(until), share(costOf(step)), [&](const Context& c) { runner.run(step, c); }))
                m_skipped.push_back(nameOf(step));
        };
        // The search for a goal gains more than the last repairs, so it keeps a good part of the time.
        const double end = m_hasGoal ? 0.55 : 1;
        const auto learning = std::ranges::find_if(steps, [](Step step) { return step >= Step::LearnRounding; });
        for (const Step step : std::span(steps.begin(), learning)) attempt(step, 0.8 * end);
        // What is learned belongs to particular scales, so those are final before it starts.
        std::erase_if(saved, [&](const auto& entry) {
            const auto now = m_draft.statistics.find(entry.first);
            const auto first = m_draft.originalStatistics.find(entry.first);
            return now == m_draft.statistics.end() || first == m_draft.originalStatistics.end() ||
                   now->second != first->second;
        });
        if (!runWithin(secondsUntil(end), share(kSettlingCost).part(0, 1, kFinalScales),
                       [&](const Context& c) { runner.settle(saved, c); }))
            m_draft.runFindings.push_back(warning(kFinalFitSkipped, m_draft.corpus->parts(context).fit.size()));
        for (const Step step : std::span(learning, steps.end())) attempt(step, end);
        if (m_draft.steps.back().weak)
            m_draft.runFindings.push_back(warning(kWeakVerdicts, m_draft.corpus->parts(context).heldOut.size()));
    }

    Document& m_draft;
    const Observer& m_observer;
    bool m_hasGoal;
    Stopwatch m_clock;
    Names m_skipped;
};

}  // namespace

Document runRecipe(const Document& document, const Recipe& recipe, const Context& context, const Observer& observer) {
    Document draft = startingPoint(document, recipe);
    const size_t samples = Corpus::of(draft, context).calibration().size();
    const auto report = [&](const Diagnostics& more) {
        std::ranges::copy(more, std::back_inserter(draft.runFindings));
    };
    report(checkSampleCount(std::max(samples, loadSavedStatistics(draft))));
    const double stepsShare = recipe.edits.empty() ? 1 : 0.9;
    RecipeRun(draft, observer).run(context.part(0, stepsShare));
    if (!draft.corpus->isDerived()) {
        report(draft.corpus->checkImport(context));
        report(draft.corpus->checkData(context));
    }
    for (const std::string& name : recipe.keepFloat) {
        const Node* node = draft.graph->findNode(name);
        if (node != nullptr && node->bodies().empty() && draft.plan->node(name) == nullptr &&
            !draft.plan->tables.contains(name))
            report({warning(kNothingToKeep).at(name)});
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
    std::erase_if(steps, [](Step step) { return !isFloatPass(step); });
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
    const double steps = learning + cost * (used * secondsPerSample + layers * kSecondsPerLayer);
    return 0.3 + std::min(steps, recipe.goal.timeLimit.value_or(steps)) +
           kVerifyingCost * double(samples) * secondsPerSample;
}

}  // namespace equant
