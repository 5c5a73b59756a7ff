#include "core/engine/step_runner.h"

#include "core/base/text.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"

namespace equant {
namespace {

constexpr Message kFloatChanged{"float-output-changed",
                                "It changed the float model's output (%1 dB), so it was rolled back."};
constexpr Message kFloatShifted{"float-output-shifted",
                                "On the held-out samples, it changes the float model's output slightly (%1 dB)."};

constexpr Message kJudgedByLabels{
    "judged-by-labels", "It was judged by the labels: the cross-entropy on the held-out samples went from %1 to %2."};

constexpr Message kGainTooSmall{"gain-too-small",
                                "It was rolled back, since a gain of %1 dB may be chance. It needed %2 dB."};

constexpr Message kUndecided{
    "gain-undecided",
    "The held-out samples are too few to tell: %1 ± %2 dB. It helps nearly all models, so it was applied."};

constexpr Message kStepFailed{"step-failed",
                              "The step '%1' failed, so it was left out. The fault is Equant's, not the model's: %2"};

/// With this many, even a small gain or loss is taken as it was measured.
constexpr size_t kDecisiveSamples = 16;
/// A larger loss is uncertain only because it falls on a few samples, and those are ruined.
constexpr double kLargestChanceLossDb = 3;
/// What planning and scoring after a rewrite cost, in the unit of Step::cost.
constexpr double kReplanningCost = 3;

}  // namespace

StepRunner::StepRunner(Document& document, const Observer& observer, bool settled)
    : m_document(document), m_observer(observer), m_corpus(document.corpus), m_settled(settled) {}

FitSamples StepRunner::samplesFor(const Step& step, const Context& context) const {
    const FitSamples& samples = m_corpus->parts(context.quiet()).fit;
    if (step.stage == Step::Stage::Learning) return samples;
    size_t most = samples.size();
    for (const Step* other : stepsOf(m_document.recipe)) most = std::min(most, other->mostPlanningSamples);
    return FitSamples(samples.first(most));
}

Score StepRunner::scoreOf(const Document& draft, const Context& context) const {
    return m_corpus->judge(context.quiet())
        .score(lower(*draft.graph, *draft.plan, draft.target), executionFor(draft.target), context);
}

StepRunner::Trial StepRunner::attemptRewrite(const Step& step, Document draft, const Context& context) {
    Trial trial{std::move(draft)};
    const FitSamples samples = samplesFor(step, context);
    const double share = std::max(1 - kReplanningCost / step.cost, 0.2);
    trial.change = applyRewrite(step, {trial.draft, samples, m_observer}, context.part(0, share));
    if (trial.change.changedNodes.empty()) return trial;
    const double floatDb =
        m_corpus->judge(context.quiet()).worstOutputDb(*trial.draft.graph, Execution::Fused, context.quiet());
    // An inexact pass may move the float output, and its score pays for that.
    if (floatDb < std::min(kSameFunctionDb, m_floatDb - 1)) {
        trial.change.notes.push_back(step.isExact ? warning(kFloatChanged, formatDecimal(floatDb))
                                                  : note(kFloatShifted, formatDecimal(floatDb)));
        if (step.isExact) return trial;
    }
    trial.floatDb = floatDb;
    if (m_settled) {
        planAround(trial.draft, trial.change, samples, context.part(share, 0.95));
    } else {
        planAfresh(trial.draft, samples, context.part(share, 0.95));
    }
    trial.score = scoreOf(trial.draft, context.part(0.95, 1));
    return trial;
}

StepRunner::Trial StepRunner::attemptRefinement(const Step& step, const Document& draft, const Context& context) {
    const FitSamples samples = samplesFor(step, context);
    const size_t candidates = step.candidates();
    Trial best{draft};
    for (size_t i = 0; i < candidates; ++i) {
        const Context own = context.nth(i, candidates);
        Trial trial{draft};
        trial.change = step.refine({trial.draft, samples, m_observer, i, m_settled}, own.part(0, 0.9));
        if (!trial.change.changedNodes.empty() || step.stage == Step::Stage::Baseline)
            trial.score = scoreOf(trial.draft, own.part(0.9, 1));
        if (!best.score || (trial.score && trial.score->db > best.score->db)) best = std::move(trial);
    }
    // Notes on the best of several candidates mean nothing if none is taken.
    if (candidates > 1 && verdictOn(step, best) != Verdict::Kept) best.change.notes.clear();
    return best;
}

StepRunner::Trial StepRunner::attempt(const Step& step, const Context& context) {
    Document draft = m_document;
    if (m_settled && step.stage != Step::Stage::Learning) {
        // The document's statistics hold the samples that are going to judge the step.
        const Samples& fit = m_corpus->parts(context.quiet()).fit;
        draft.statistics.clear();
        collectMissing(draft.statistics, *draft.graph,
                       tensorsToWatch(*draft.graph, draft.target, placementFor(draft.recipe)), fit, context.quiet());
        collectMissing(draft.statistics, *draft.graph, sourcesOf(*draft.plan), fit, context.quiet());
    }
    return step.rewrite ? attemptRewrite(step, std::move(draft), context) : attemptRefinement(step, draft, context);
}

StepRunner::Trial StepRunner::attemptSafely(const Step& step, const Context& context) {
    if (step.stage == Step::Stage::Baseline) return attempt(step, context);
    const auto dropped = [&](const std::string& reason) {
        m_document.runFindings.push_back(warning(kStepFailed, step.name, reason));
        return Trial{m_document};
    };
    try {
        return attempt(step, context);
    } catch (const Error& error) {
        // The model has run on these samples before, so what fails now is a piece or a variant of the step's making.
        if (!isOneOf(error.diagnostic().code, {"runtime-cannot-load", "runtime-cannot-run", "missing-feed"})) throw;
        return dropped(error.diagnostic().arguments.at(0));
    } catch (const std::logic_error& error) {
        return dropped(error.what());
    }
}

bool StepRunner::judgesByLabels(const Step& step, const Trial& trial) const {
    return step.learnsLabels && step.learnsLabels(m_document.recipe) && trial.score && trial.score->labelLoss &&
           m_score && m_score->labelLoss;
}

Verdict StepRunner::verdictOn(const Step& step, const Trial& trial) const {
    const Verdict refusal = trial.change.changedNodes.empty() ? Verdict::NoChange : Verdict::RolledBack;
    if (!trial.score) return refusal;
    if (!step.isJudged || !m_score) return Verdict::Applied;
    // Learning from labels may rightly move away from the float model.
    const double gainDb = judgesByLabels(step, trial) ? 10 * std::log10(*m_score->labelLoss / *trial.score->labelLoss)
                                                      : trial.score->db - m_score->db;
    if (gainDb >= neededGainDb(step, trial)) return Verdict::Kept;
    const size_t judges = trial.score->withoutEach.size();
    const bool isUndecided = judges > 1 && judges < kDecisiveSamples &&
                             -gainDb < std::min(1.5 * trial.score->errorOfGainOver(*m_score), kLargestChanceLossDb);
    return step.record == Step::Record::Good && isUndecided ? Verdict::Applied : refusal;
}

double StepRunner::neededGainDb(const Step& step, const Trial& trial) const {
    return std::max(step.leastGainDb, step.record == Step::Record::Mixed ? trial.score->errorOfGainOver(*m_score) : 0);
}

void StepRunner::refit(const Step& step, Trial& trial, const Context& context) const {
    Document& draft = trial.draft;
    draft.statistics = m_document.statistics;
    for (const std::string& tensor : trial.change.changedTensors) draft.statistics.erase(tensor);
    const Samples& all = m_corpus->parts(context).all;
    if (step.stage == Step::Stage::Baseline) {
        planAfresh(draft, all, context);
    } else if (draft.graph != m_document.graph) {
        draft.plan = m_document.plan;
        planAround(draft, trial.change, all, context);
    } else if (draft.calibrator != m_document.calibrator) {
        recalibrateRanges(draft);
    }
}

Verdict StepRunner::run(const Step& step, const Context& context) {
    if (m_observer.onStepStarted) m_observer.onStepStarted(step.name);
    const Stopwatch clock;
    const Context named = context.part(0, 1, step.about);
    if (!m_score && m_document.plan) m_score = scoreOf(m_document, named.quiet());
    Trial trial = attemptSafely(step, named);

    const Corpus::Parts& parts = m_corpus->parts(context);
    StepReport report{.step = step.name,
                      .verdict = verdictOn(step, trial),
                      .heldOut = parts.overlap ? 0 : parts.heldOut.size(),
                      .weak = parts.areTooFew(),
                      .changed = {trial.change.changedNodes.begin(), trial.change.changedNodes.end()},
                      .notes = std::move(trial.change.notes)};
    if (judgesByLabels(step, trial))
        report.notes.push_back(
            note(kJudgedByLabels, formatDecimal(*m_score->labelLoss, 4), formatDecimal(*trial.score->labelLoss, 4)));
    if (trial.score) report.scoreDb = trial.score->db;
    if (trial.score && m_score) report.gainDb = trial.score->db - m_score->db;
    if (report.verdict == Verdict::Applied && step.isJudged && report.gainDb)
        report.notes.push_back(
            note(kUndecided, formatDecimal(*report.gainDb), formatDecimal(trial.score->errorOfGainOver(*m_score))));
    if (report.verdict == Verdict::RolledBack && report.gainDb > 0.05 && !judgesByLabels(step, trial))
        report.notes.push_back(
            note(kGainTooSmall, formatDecimal(*report.gainDb, 2), formatDecimal(neededGainDb(step, trial), 2)));
    if (report.verdict == Verdict::Applied || report.verdict == Verdict::Kept) {
        if (m_settled && step.stage != Step::Stage::Learning) refit(step, trial, context.quiet());
        m_document = std::move(trial.draft);
        m_score = trial.score;
        m_floatDb = trial.floatDb.value_or(m_floatDb);
    } else {
        // What was measured stays on show, also when nothing came of it.
        m_document.trials = std::move(trial.draft.trials);
        m_document.trainingCurve = std::move(trial.draft.trainingCurve);
    }
    report.seconds = clock.seconds();
    m_document.triedSteps.push_back(step.name);
    m_document.steps.push_back(report);
    if (m_observer.onStepFinished) m_observer.onStepFinished(report);
    return report.verdict;
}

void StepRunner::settle(const Statistics& saved, const Context& context) {
    const Corpus::Parts& parts = m_corpus->parts(context);
    if (!parts.overlap || !saved.empty()) {
        // A time limit may cut this short, and must then leave the document as it was.
        Document draft = m_document;
        Statistics unseen;
        if (!parts.overlap) {
            collectMissing(unseen, *draft.graph, sourcesOf(*draft.plan), parts.all.splitAt(parts.fit.size()).second,
                           context.part(0, 0.2));
            draft.statistics = merged(draft.statistics, unseen);
        }
        for (const auto& [name, statistics] : saved) draft.statistics[name] = statistics;
        planAfresh(draft, parts.all, context.part(0.2, 1));
        m_document = std::move(draft);
    }
    m_settled = true;
    m_score.reset();
}

}  // namespace equant
