#include "core/engine/running.h"

#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/engine/branches.h"
#include "core/engine/editing.h"
#include "core/engine/evaluator.h"
#include "core/engine/opening.h"
#include "core/engine/step_runner.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/steps/recipe_checks.h"
#include "core/store/saved_statistics.h"

#include <utility>
#include "core/engine/packing.h"
#include "core/engine/planning.h"
#include "core/engine/variants.h"
#include "core/export/operator_support.h"
#include "core/graph/model_file.h"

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

using Steps = std::vector<const Step*>;

/// In the unit of Step::cost.
constexpr double kSettlingCost = 1;

double totalCost(const Steps& steps) {
    double cost = steps.size() > 1 ? kSettlingCost : 0;
    for (const Step* step : steps) cost += step->cost;
    return cost;
}

Steps inStage(Steps steps, Step::Stage stage) {
    std::erase_if(steps, [&](const Step* step) { return step->stage != stage; });
    return steps;
}

/// Returns how many samples they rest on.
size_t loadSavedStatistics(Document& draft) {
    SavedStatistics saved{.model = draft.source.hash};
    if (draft.corpus->calibration().areImages())
        saved.preprocessing = draft.corpus->calibration().feeding().preprocessing;
    draft.runFindings = mergeSavedStatistics(saved, draft.recipe);
    draft.statistics = std::move(saved.tensors);
    return saved.samples;
}

/// Runs a recipe's steps on a draft, within its time limit.
class RecipeRun {
public:
    RecipeRun(Document& draft, const Observer& observer, Context context)
        : m_draft(draft), m_observer(observer), m_context(std::move(context)), m_steps(stepsOf(draft.recipe)) {}

    void run(const PlannerChoices& stored) {
        const bool plans = m_draft.recipe.plans();
        if (plans) {
            requireSuitableGoal(m_draft, m_context.quiet());
            m_planning.emplace(m_draft, stored, m_observer, m_context);
        }
        if (inStage(m_steps, Step::Stage::Repair).empty() && inStage(m_steps, Step::Stage::Learning).empty()) {
            calibrateOnly(*m_steps[0], share(m_steps[0]->cost));
        } else {
            repair();
        }
        quantizeBranches(m_draft, secondsUntil(plans ? 0.5 : 0.8), share(m_repairCost * (1 - outerShare())),
                         m_observer);
        if (plans && !m_isPlaced) place();

        const Context rest = m_context.part(m_done / totalCost(m_steps), 1);
        if (!plans)
            runWithin(secondsUntil(0.9), rest.quiet(), [&](const Context& c) { spareRuinousLayers(m_draft, c); });
        skip(plans ? m_planning->choose(secondsUntil(1), rest)
                   : fitRounding(m_draft, false, secondsUntil(1), rest, m_observer));
        if (!m_skipped.empty()) m_draft.runFindings.push_back(warning(kStepsSkipped, joined(m_skipped)));
    }

private:
    /// The next part of the progress bar.
    Context share(double cost) {
        m_done += cost;
        return m_context.part((m_done - cost) / totalCost(m_steps), m_done / totalCost(m_steps));
    }

    /// Of the layers, those that lie in no branch.
    [[nodiscard]] double outerShare() const {
        return double(std::ranges::count_if(m_draft.graph->nodes, isWeightedOp) + 1) /
               double(countLayers(*m_draft.graph) + 1);
    }

    void skip(const Names& steps) { std::ranges::copy(steps, std::back_inserter(m_skipped)); }

    void place() {
        m_isPlaced = true;
        skip(m_planning->place(secondsUntil(0.6), share(steps().at(kOptimizeSpeedStep).cost)));
    }

    [[nodiscard]] bool canPay(const Step& step) const {
        if (!m_isPlaced || step.serves == Step::Serves::Any || m_draft.recipe.steps.contains(step.name) ||
            !m_draft.recipe.hasRanges() || isPerTensor(m_draft))
            return true;
        return m_draft.plan->integerLayers(*m_draft.graph, step.serves == Step::Serves::Ranges) > 0;
    }

    /// Until this share of the time limit is over.
    [[nodiscard]] std::optional<double> secondsUntil(double share) const {
        const auto& limit = m_draft.recipe.goal.timeLimit;
        return limit ? std::optional(*limit * share - m_clock.seconds()) : std::nullopt;
    }

    /// With nothing to judge, no sample is held out.
    void calibrateOnly(const Step& step, const Context& context) {
        if (m_observer.onStepStarted) m_observer.onStepStarted(step.name);
        const Stopwatch clock;
        const Context named = context.part(0, 1, step.about);
        if (m_draft.statistics.empty() && m_draft.recipe.hasRanges()) {
            const Names watched = tensorsToWatch(*m_draft.graph, m_draft.target, placementFor(m_draft.recipe));
            m_draft.corpus->collect(m_draft.statistics, watched, named.part(0, 0.9));
        }
        planAfresh(m_draft, m_draft.corpus->calibration(), named.part(m_draft.statistics.empty() ? 0 : 0.9, 1));
        m_draft.originalStatistics = m_draft.statistics;
        m_draft.triedSteps.push_back(step.name);
        m_draft.steps.push_back({.step = step.name, .seconds = clock.seconds()});
        if (m_observer.onStepFinished) m_observer.onStepFinished(m_draft.steps.back());
    }

    void repair() {
        // Saved statistics may hold the held-out samples, so they wait for the final fit.
        Statistics saved = std::exchange(m_draft.statistics, {});
        StepRunner runner(m_draft, m_observer, false);
        runner.run(*m_steps[0], share(m_steps[0]->cost));
        m_draft.originalStatistics = m_draft.statistics;
        if (m_observer.onCalibrated && !m_draft.corpus->isDerived()) m_observer.onCalibrated(m_draft);
        // A branch has no plan to time until it has had its own repairs.
        const auto holdsBranches = [](const Node& node) { return node.is("If"); };
        if (m_planning && (outerShare() == 1 || std::ranges::none_of(m_draft.graph->nodes, holdsBranches))) {
            place();
            planAfresh(m_draft, m_draft.corpus->parts(m_context.quiet()).fit, m_context.quiet());
            runner.forgetScore();
        }
        // The planner and the rounding gain more than the last repairs, so they keep a good part of the time.
        const double end = m_planning ? 0.55 : 0.75;
        for (const Step* step : inStage(m_steps, Step::Stage::Repair)) {
            m_repairCost += step->cost;
            const Context own = share(step->cost * outerShare());
            if (canPay(*step) &&
                !runWithin(secondsUntil(0.8 * end), own, [&](const Context& c) { runner.run(*step, c); }))
                m_skipped.push_back(step->name);
        }

        // What is learned belongs to particular scales, so those are final before it starts.
        std::erase_if(saved, [&](const auto& entry) {
            const auto now = m_draft.statistics.find(entry.first);
            const auto first = m_draft.originalStatistics.find(entry.first);
            return now == m_draft.statistics.end() || first == m_draft.originalStatistics.end() ||
                   now->second != first->second;
        });
        if (!runWithin(secondsUntil(end), share(kSettlingCost).part(0, 1, kFinalScales),
                       [&](const Context& c) { runner.settle(saved, c); }))
            m_draft.runFindings.push_back(warning(kFinalFitSkipped, m_draft.corpus->parts(m_context).fit.size()));
        if (m_draft.corpus->parts(m_context).areTooFew())
            m_draft.runFindings.push_back(warning(kWeakVerdicts, m_draft.corpus->parts(m_context).heldOut.size()));
    }

    Document& m_draft;
    const Observer& m_observer;
    Context m_context;
    Steps m_steps;
    std::optional<Planning> m_planning;
    bool m_isPlaced = false;
    double m_done = 0;
    double m_repairCost = 0;
    Stopwatch m_clock;
    Names m_skipped;
};

}  // namespace

Document runRecipe(const Document& document, const Recipe& recipe, const Context& context, const Observer& observer) {
    Document draft = startingPoint(document, recipe);
    draft.keepsSamplesBack = true;
    draft.packsWeights = packsWeights(*draft.original, recipe, draft.target);
    const size_t samples = Corpus::of(draft, context).calibration().size();
    // A shape that does not fit is refused before any time is spent.
    std::ignore = timingFeed(*draft.original,
                             samples == 0 || draft.packsWeights ? Feed() : draft.corpus->calibration().batch(0).feed,
                             recipe.timing);
    const auto report = [&](const Diagnostics& more) {
        std::ranges::copy(more, std::back_inserter(draft.runFindings));
    };
    if (samples > 0)
        report(checkSampleCount(std::max({samples, draft.corpus->samplesChecked(), loadSavedStatistics(draft)})));
    if (!draft.corpus->isDerived()) {
        report(checkOperators(*draft.original, draft.target));
        // So are labels that do not fit, and an evaluator that fails.
        report(draft.corpus->task(context).findings);
        report(checkEvaluator(recipe, context));
        draft.corpus->requireSoundEvaluation(context.part(0, 0, kRunningFloat));
        if (context.evaluator) draft.corpus->evaluatorOnFloat(context.part(0, 0));
    }
    const double stepsShare = recipe.edits.empty() ? 1 : 0.9;
    if (draft.packsWeights) {
        runPacking(draft, recipe.options.get<PlannerChoices>(), observer, context.part(0, stepsShare));
    } else {
        RecipeRun(draft, observer, context.part(0, stepsShare)).run(recipe.options.get<PlannerChoices>());
    }
    if (!draft.corpus->isDerived()) {
        // Evaluation data may be images where the calibration data is not.
        const Samples& evaluation = draft.corpus->evaluation();
        report(idleSettings(recipe, draft.packsWeights ? Purpose::Pack : Purpose::Quantize, *draft.original,
                            samples == 0 || evaluation.areImages() ? evaluation : draft.corpus->given(),
                            *draft.description));
        report(draft.corpus->checkImport(context));
        report(draft.corpus->checkData(context));
    }
    for (const std::string& name : recipe.keepFloat) {
        const Node* node = draft.graph->findNode(name);
        if (node != nullptr && node->bodies().empty() && draft.plan->node(name) == nullptr &&
            !draft.plan->packed.contains(name) && !draft.plan->tables.contains(name) &&
            !draft.plan->storing.contains(name))
            report({warning(kNothingToKeep).at(name)});
    }
    for (size_t i = 0; i < recipe.edits.size(); ++i) {
        draft = applyEdit(draft, recipe.edits[i], context.part(stepsShare, 1).nth(i, recipe.edits.size()), observer);
    }
    return draft;
}

Document resumable(Recipe recipe, const Path& file, const std::function<Document(const Recipe&)>& work) {
    if (!recipe.options.get<TrainingOptions>().checkpoint.empty()) return work(recipe);
    recipe.options.edit<TrainingOptions>().checkpoint = file;
    Document result = work(recipe);
    result.recipe.options.edit<TrainingOptions>().checkpoint.clear();
    std::erase_if(result.runFindings, [](const Diagnostic& finding) {
        return finding.code == kIdleSettingCode && finding.arguments[0] == "training.checkpoint";
    });
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    return result;
}

double estimateSeconds(const Document& document, const Recipe& recipe, size_t samples, double secondsPerSample) {
    if (packsWeights(*document.original, recipe, loadTarget(recipe.target))) {
        // Measured on two cores.
        constexpr double kSecondsPerGigabyte = 150;
        const double effort = recipe.preset == Preset::Fast ? 0.3 : (recipe.preset == Preset::Best ? 4 : 1);
        return 2 + effort * kSecondsPerGigabyte * double(weightBytesOf(*document.original)) / 1e9;
    }
    constexpr double kVerifyingCost = 2;
    // Loading each layer into the runtime takes time of its own, however few the samples are.
    constexpr double kSecondsPerLayer = 0.0012;
    const auto layers = double(std::ranges::count_if(document.original->nodes, isWeightedOp));
    const auto used = double(recipe.samples > 0 ? std::min(recipe.samples, samples) : samples);
    const double cost = totalCost(stepsOf(recipe));
    double steps = cost * (used * secondsPerSample + layers * kSecondsPerLayer);
    for (const Step* step : stepsOf(recipe)) steps += step->fixedSeconds;
    return 0.3 + std::min(steps, recipe.goal.timeLimit.value_or(steps)) +
           kVerifyingCost * double(samples) * secondsPerSample;
}

}  // namespace equant
