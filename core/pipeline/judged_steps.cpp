#include "core/pipeline/judged_steps.h"

#include "core/base/text.h"
#include "core/passes/correct_bias.h"
#include "core/pipeline/training_steps.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"

namespace equant {
namespace {

constexpr Message kFloatChanged{"float-output-changed",
                                "It changed the float model's output (%1 dB), so it was rolled back."};
constexpr Message kFloatShifted{"float-output-shifted",
                                "On the held-out samples, it changes the float model's output slightly (%1 dB)."};
constexpr Message kCalibratorChosen{"calibrator-chosen", "The calibrator '%1' did best on the whole model."};

constexpr size_t kFewestForVerdict = 8;
/// A training set is large, and training moves the scales anyway.
constexpr size_t kMostBeforeTraining = 2048;
/// Rescaling in float32 leaves 100 dB or more. A pass that stays below this has changed the function.
constexpr double kSameFunctionDb = 60;

/// Steps that cost run time, or that merely pick among several tries, must clear a higher bar than chance.
double leastGainDb(Step step) {
    if (step == Step::ChooseCalibrator) return 1;
    return step == Step::SplitChannels ? 0.3 : 0.01;
}

/// Training on labels may rightly move away from the float model. It changes a plan only where that lowers the held-out
/// cross-entropy, which is far steadier than top-1; but with another placement it starts from another loss.
bool learnedLabels(const TrainingOptions& options, const Score& before, const Score& after) {
    return after.top1 > before.top1 ||
           (after.top1 && options.useLabels && options.placement == TrainingPlacement::Target);
}

NameSet layersOf(const Plan& plan) {
    NameSet names;
    for (const auto& [name, planned] : plan.nodes) {
        if (planned.weights) names.insert(name);
    }
    return names;
}

void recalibrateRanges(Document& draft) {
    const GraphIndex index(*draft.graph);
    for (auto& [id, group] : draft.plan->groups) {
        if (group.chooser != Chooser::Calibrator || group.scheme.precision == Precision::Float) continue;
        group.adopt(proposeFor(*draft.graph, index, group, draft.statistics, calibrationFor(draft)));
    }
    protectBiases(*draft.graph, *draft.plan);
}

}  // namespace

StepRunner::StepRunner(Document& document, const Observer& observer, bool settled)
    : m_document(document), m_observer(observer), m_corpus(document.corpus), m_settled(settled) {}

Samples StepRunner::planningSamples(const Context& context) const {
    const Samples& samples = m_corpus->parts(context.quiet()).fit;
    return m_document.recipe.runs(Step::Train) ? samples.first(kMostBeforeTraining) : samples;
}

Score StepRunner::scoreOf(const Document& draft, const Context& context) const {
    return m_corpus->judge(context.quiet())
        .score(lower(*draft.graph, *draft.plan, draft.target), executionFor(draft.target), context);
}

void StepRunner::replan(Document& draft, const PassReport& change, const Context& context) {
    if (m_settled) return planAround(draft, change, planningSamples(context), context);
    planAfresh(draft, planningSamples(context), context);
}

StepRunner::Trial StepRunner::attemptFloatPass(Document draft, Step step, const Context& context) {
    Trial trial{std::move(draft)};
    const double share = step == Step::Equalize ? 0.75 : 0.2;
    trial.change = runFloatPass(trial.draft, step, planningSamples(context), context.part(0, share), m_observer);
    if (trial.change.changedNodes.empty()) return trial;
    const double floatDb =
        m_corpus->judge(context.quiet()).worstOutputDb(*trial.draft.graph, Execution::Fused, context.quiet());
    // Two passes lean on what the samples show, so they may move the float output on others. The score pays for that.
    if (floatDb < std::min(kSameFunctionDb, m_floatDb - 1)) {
        const bool isExact = step != Step::CleanChannels && step != Step::AbsorbBias;
        trial.change.notes.push_back(isExact ? warning(kFloatChanged, formatDecimal(floatDb))
                                             : note(kFloatShifted, formatDecimal(floatDb)));
        if (isExact) return trial;
    }
    trial.floatDb = floatDb;
    replan(trial.draft, trial.change, context.part(share, 0.95));
    trial.score = scoreOf(trial.draft, context.part(0.95, 1));
    return trial;
}

StepRunner::Trial StepRunner::attemptCalibrators(const Document& draft, const Context& context) {
    constexpr std::array kRivals{Calibrator::MinMax, Calibrator::Percentile, Calibrator::Mse};
    Trial best{draft};
    for (size_t i = 0; i < kRivals.size(); ++i) {
        Trial trial{draft, {.notes = {note(kCalibratorChosen, nameOf(kRivals[i]))}}};
        trial.draft.calibrator = kRivals[i];
        if (m_settled) {
            recalibrateRanges(trial.draft);
        } else {
            planAfresh(trial.draft, planningSamples(context), context.quiet());
        }
        trial.change.changedNodes = layersOf(*draft.plan);
        trial.score = scoreOf(trial.draft, context.nth(i, kRivals.size()));
        if (!best.score || trial.score->db > best.score->db) best = std::move(trial);
    }
    if (best.score->db - m_score->db < leastGainDb(Step::ChooseCalibrator)) best.change.notes.clear();
    return best;
}

StepRunner::Trial StepRunner::attempt(Step step, const Context& context) {
    Trial trial{m_document};
    Document& draft = trial.draft;
    // While it is on trial, the step counts as in effect.
    draft.steps.push_back({step});
    const Corpus::Parts& parts = m_corpus->parts(context.quiet());
    const Context work = context.part(0, 0.9);
    if (m_settled && step != Step::LearnRounding && step != Step::Train) {
        // The document's statistics hold the samples that are going to judge the step.
        draft.statistics.clear();
        collectMissing(draft.statistics, *draft.graph,
                       tensorsToWatch(*draft.graph, draft.target, placementFor(draft.recipe)), parts.fit,
                       context.quiet());
        collectMissing(draft.statistics, *draft.graph, sourcesOf(*draft.plan), parts.fit, context.quiet());
    }
    switch (step) {
        case Step::Calibrate:
            planAfresh(draft, planningSamples(context), work);
            trial.change.changedNodes = layersOf(*draft.plan);
            break;
        case Step::ClipWeights:
            trial.change.changedNodes =
                chooseWeightScales(*draft.graph, *draft.plan, draft.statistics, WeightSearch::Clipping,
                                   !isInEffect(draft, Step::CorrectBias), work.part(0, 0.3));
            protectBiases(*draft.graph, *draft.plan);
            if (isInEffect(draft, Step::CorrectBias) && !trial.change.changedNodes.empty()) {
                correctBias(*draft.graph, *draft.plan, draft.target, parts.fit, work.part(0.3, 1));
            }
            break;
        case Step::CorrectBias:
            trial.change = correctBias(*draft.graph, *draft.plan, draft.target, parts.fit, work);
            break;
        case Step::ChooseCalibrator: return attemptCalibrators(draft, context);
        case Step::LearnRounding:
        case Step::Train:
            trial.change = runTrainingStep(draft, step, parts.fit, parts.heldOut, work, m_observer);
            break;
        default: return attemptFloatPass(std::move(draft), step, context);
    }
    if (!trial.change.changedNodes.empty() || step == Step::Calibrate)
        trial.score = scoreOf(draft, context.part(0.9, 1));
    return trial;
}

void StepRunner::refit(Trial& trial, const Context& context) const {
    Document& draft = trial.draft;
    draft.statistics = m_document.statistics;
    for (const std::string& tensor : trial.change.changedTensors) draft.statistics.erase(tensor);
    const Samples& all = m_corpus->parts(context).all;
    if (draft.steps.back().step == Step::Calibrate) {
        planAfresh(draft, all, context);
    } else if (draft.graph != m_document.graph) {
        draft.plan = m_document.plan;
        planAround(draft, trial.change, all, context);
    } else if (draft.calibrator != m_document.calibrator) {
        recalibrateRanges(draft);
    }
}

void StepRunner::run(Step step, const Context& context) {
    if (m_observer.onStepStarted) m_observer.onStepStarted(step);
    const Stopwatch clock;
    const Context named = context.part(0, 1, describe(step));
    if (!m_score && m_document.plan) m_score = scoreOf(m_document, named.quiet());
    Trial trial = attempt(step, named);

    const Corpus::Parts& parts = m_corpus->parts(context);
    StepReport report{.step = step,
                      .verdict = trial.change.changedNodes.empty() ? Verdict::NoChange : Verdict::RolledBack,
                      .heldOut = parts.overlap ? 0 : parts.heldOut.size(),
                      .weak = parts.heldOut.size() < kFewestForVerdict,
                      .changed = {trial.change.changedNodes.begin(), trial.change.changedNodes.end()},
                      .notes = std::move(trial.change.notes)};
    if (trial.score) {
        report.scoreDb = trial.score->db;
        if (m_score) report.gainDb = trial.score->db - m_score->db;
        const bool classifiesBetter =
            step == Step::Train && m_score && learnedLabels(m_document.recipe.training, *m_score, *trial.score);
        if (step == Step::Calibrate || step == Step::SplitLayers) {
            report.verdict = Verdict::Applied;
        } else if (report.gainDb >= leastGainDb(step) || classifiesBetter) {
            report.verdict = Verdict::Kept;
        }
    }
    if (report.verdict == Verdict::Applied || report.verdict == Verdict::Kept) {
        if (m_settled && step != Step::LearnRounding && step != Step::Train) refit(trial, context.quiet());
        m_document = std::move(trial.draft);
        m_document.steps.pop_back();
        m_score = trial.score;
        m_floatDb = trial.floatDb.value_or(m_floatDb);
    } else {
        // What was measured stays on show, also when nothing came of it.
        m_document.trials = std::move(trial.draft.trials);
        m_document.trainingCurve = std::move(trial.draft.trainingCurve);
    }
    report.seconds = clock.seconds();
    m_document.steps.push_back(report);
    if (m_observer.onStepFinished) m_observer.onStepFinished(report);
}

void StepRunner::settle(const Statistics& saved, const Context& context) {
    const Corpus::Parts& parts = m_corpus->parts(context);
    if (!parts.overlap || !saved.empty()) {
        // A time limit may cut this short, and must then leave the document as it was.
        Document draft = m_document;
        Statistics unseen;
        if (!parts.overlap) {
            collectMissing(unseen, *draft.graph, sourcesOf(*draft.plan), parts.heldOut, context.part(0, 0.2));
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
