#include "core/engine/searching.h"

#include "core/engine/corpus.h"
#include "core/engine/editing.h"
#include "core/engine/split_advice.h"
#include "core/graph/model_file.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/search/goal_meter.h"
#include "core/speed/rewrite.h"

namespace equant {
namespace {

/// Enough to place a point in a plot.
constexpr double kSecondsForAPoint = 0.02;
/// The default preset takes about this many times as long as calibrating alone.
constexpr double kRepairsOverCalibration = 8;
/// A search that runs by itself has no repairs to go by, and a user who is waiting.
constexpr double kSecondsOnTopOfEdits = 10;

constexpr Message kSteeredByEvaluation{"searched-on-evaluation",
                                       "Only the evaluation samples have labels, so the search measured its variants "
                                       "on them. The figure may flatter the model a little.",
                                       "Give labels for the calibration samples too."};

bool asksEvaluator(const Document& draft, const Context& context) {
    return context.evaluator && draft.recipe.goal.needsTask();
}

void measureVariant(TradeOff& point, const Document& draft, const Plan& plan, const Context& context) {
    const Corpus::Parts& parts = draft.corpus->parts(context.quiet());
    const Reference& reference = draft.corpus->goalReference(draft.recipe.goal, context.quiet());
    const bool isOnCalibration = &reference == &draft.corpus->calibrationReference(context.quiet());
    GoalMeter meter{
        draft.recipe.goal, reference,
        parts.overlap || !isOnCalibration || reference.samples().rollout() != nullptr ? 0 : parts.fit.size()};
    const Graph lowered = lowerForExport(*draft.graph, plan, draft.target);
    if (asksEvaluator(draft, context)) {
        const ScratchFolder scratch;
        meter.evaluator =
            draft.corpus->evaluatorOn(saveModel(lowered, scratch.path() / "variant.onnx"), context.quiet());
    }
    const Deployment deployment(draft.target);
    const TimingOptions timing = deployment.timing(draft.recipe.timing);
    const Session model =
        deployment.load(lowered, timing.runtime.empty() ? TimingOptions().on(context.backend) : context.backend);
    meter.measure(point, model, context);
    if (!isOnCalibration) point.doubts.push_back(note(kSteeredByEvaluation));
    if (!deployment.isReal() || draft.corpus->isDerived()) return;
    const Latency latency =
        draft.corpus->latencyOf(timing.suitsAnySession() ? model : deployment.load(lowered, timing.on(context.backend)),
                                timing, kSecondsForAPoint, context);
    point.timeRatio = latency.quantizedMs / latency.floatMs;
}

}  // namespace

bool meetsGoal(Document& draft, const Context& context) {
    Corpus::of(draft, context);
    TradeOff point;
    measureVariant(point, draft, *draft.plan, context);
    return point.meetsGoal;
}

void runSearch(const Step& step, Document& draft, std::optional<double> seconds, double secondsSoFar,
               const Context& context, const Observer& observer) {
    if (observer.onStepStarted) observer.onStepStarted(step.name);
    const Stopwatch clock;
    const Corpus::Parts parts = Corpus::of(draft, context).parts(context.quiet());
    const SearchWork work{
        .draft = draft,
        .samples = parts.fit,
        .observer = observer,
        .seconds = seconds,
        .repairSeconds = secondsSoFar > 0 ? secondsSoFar * (wantsRepairs(draft.recipe) ? 1 : kRepairsOverCalibration)
                                          : kSecondsOnTopOfEdits,
        .measuredSamples = draft.corpus->goalReference(draft.recipe.goal, context.quiet()).samples().size(),
        .timingSample = draft.corpus->timedSteps(context)[0],
        .examiner =
            draft.recipe.goal.needsTask() ? draft.corpus->calibrationReference(context.quiet()).examiner() : nullptr,
        .measuresSlowly = asksEvaluator(draft, context),
        .measure = measureVariant,
        .suggestSplits = [](const Document& document,
                            const Context& part) { return suggestSplits(document, part).splitSuggestions; },
        .edited = [](const Document& document, const Edit& edit,
                     const Context& part) { return applyEdit(document, edit, part); }};
    StepReport report = step.search(work, context.part(0, 1, step.about));
    report.step = step.name;
    report.seconds = clock.seconds();
    report.heldOut = parts.overlap ? 0 : parts.heldOut.size();
    draft.triedSteps.push_back(step.name);
    // A model that lies in a branch shows that branch's steps, and with them the search that did the work.
    const bool repeatsBranch =
        !draft.plan->branches.empty() && report.verdict == Verdict::NoChange && draft.steps.back().step == step.name;
    if (!repeatsBranch) draft.steps.push_back(report);
    if (observer.onStepFinished) observer.onStepFinished(draft.steps.back());
}

}  // namespace equant
