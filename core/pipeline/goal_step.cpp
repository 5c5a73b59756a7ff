#include "core/pipeline/goal_step.h"

#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/pipeline/corpus.h"
#include "core/pipeline/drafting.h"
#include "core/quant/lowering.h"
#include "core/runtime/work.h"
#include "core/search/goal_meter.h"
#include "core/search/goal_search.h"
#include "core/search/widening.h"

namespace equant {
namespace {

constexpr Message kRanking{"ranking", "Measuring what each quantizer does to the output"};
constexpr Message kWidening{"widening", "Trying wider tensors and layers"};
constexpr Message kSplitForGoal{"split-for-goal", "It was split, since the target has no wider weights."};

/// Of the time that is left; the rest is for trying what the ranking suggests.
constexpr double kRankingShare = 0.6;
constexpr double kSplitWorthDb = 0.5;

Widener widenerFor(const Document& document) {
    return {*document.graph, document.target, document.statistics, placementFor(document.recipe)};
}

void measureVariant(TradeOff& point, Document& draft, const Plan& plan, const Context& context) {
    Corpus& corpus = Corpus::of(draft, context);
    const Corpus::Parts& parts = corpus.parts(context.quiet());
    const GoalMeter meter{draft.recipe.goal, corpus.calibrationReference(context.quiet()),
                          parts.overlap ? 0 : parts.fit.size()};
    meter.measure(point, Session(lower(*draft.graph, plan, draft.target), executionFor(draft.target)), context);
}

class GoalStep {
public:
    GoalStep(Document& draft, std::optional<double> seconds, const Observer& observer)
        : m_draft(draft), m_seconds(seconds), m_observer(observer) {}

    void run(const Context& context) {
        const bool isWhole = runWithin(timeLeft(), context, [&](const Context& limited) { search(limited); });
        GoalSearch found = m_searcher ? m_searcher->result() : GoalSearch();
        if (found.points.empty() && m_narrow) found.points = {*m_narrow};
        found.cutShort = !isWhole;
        found.samples = m_draft.corpus->calibration().size();
        found.narrowPlan = std::make_shared<const Plan>(*m_draft.plan);
        m_draft.plan = widenerFor(m_draft).widened(*m_draft.plan, found.adopted);
        m_draft.search = std::move(found);
        finishReport();
    }

    StepReport report{.step = Step::ReachGoal};

private:
    [[nodiscard]] std::optional<double> timeLeft(double share = 1) const {
        return m_seconds ? std::optional((*m_seconds - m_clock.seconds()) * share) : std::nullopt;
    }

    /// Without time for a ranking, a forecast knows only the costs.
    [[nodiscard]] Forecast forecastFor(Document& draft, std::optional<double> seconds, const Context& context) const {
        const Samples& samples = Corpus::of(draft, context).parts(context.quiet()).fit;
        const auto work = workByNode(*draft.graph, samples.batch(0).feed, context.stop);
        auto effects = measureEffects(*draft.graph, *draft.plan, m_draft.target, samples, seconds, context);
        draft.sensitivities = rankedBySensitivity(effects);
        return {*draft.graph, *draft.plan, m_draft.target, std::move(effects), work};
    }

    [[nodiscard]] TradeOff narrowPointOf(Document& draft, const Context& context) const {
        TradeOff point = forecastFor(draft, 0, context.quiet()).priced({});
        measureVariant(point, draft, *draft.plan, context);
        return point;
    }

    /// A split doubles a layer's work, which is still less than float, the only other way to finer weights.
    void splitWhereItPays(const Context& context) {
        for (const SplitSuggestion& split : suggestSplits(m_draft, context).splitSuggestions) {
            if (split.gainDb < kSplitWorthDb || m_narrow->meetsGoal) return;
            Document trial =
                applyEdit(m_draft, {.kind = EditKind::SplitLayer, .nodes = {split.node}, .threshold = split.threshold},
                          context.quiet());
            const TradeOff point = narrowPointOf(trial, context.quiet());
            if (point.snrDb < m_narrow->snrDb + kSplitWorthDb) continue;
            trial.recipe = m_draft.recipe;
            m_draft = std::move(trial);
            m_narrow = point;
            report.changed.push_back(split.node);
            report.notes.push_back(note(kSplitForGoal).at(split.node));
        }
    }

    void search(const Context& context) {
        m_narrow = narrowPointOf(m_draft, context.part(0, 0.04));
        m_startDb = m_narrow->snrDb;
        if (!m_narrow->meetsGoal && nextWider(m_draft.target.weights, m_draft.recipe.weights) == Precision::Float)
            runWithin(timeLeft(0.25), context.part(0.04, 0.1), [&](const Context& part) { splitWhereItPays(part); });
        if (m_observer.onTradeOff) m_observer.onTradeOff(*m_narrow);
        if (m_narrow->meetsGoal) return;

        m_forecast.emplace(forecastFor(m_draft, timeLeft(kRankingShare), context.part(0.1, 0.6, kRanking)));
        m_searcher.emplace(m_draft.recipe.goal, *m_forecast, [this](TradeOff& point, const Context& part) {
            measureVariant(point, m_draft, widenerFor(m_draft).widened(*m_draft.plan, point.widenings), part);
            if (m_observer.onTradeOff) m_observer.onTradeOff(point);
        });
        m_searcher->run(*m_narrow, context.part(0.6, 1, kWidening));
    }

    void finishReport() {
        const GoalSearch& found = *m_draft.search;
        for (const Node& node : m_draft.graph->nodes) {
            if (m_draft.plan->precisionOf(node) != found.narrowPlan->precisionOf(node))
                report.changed.push_back(node.name);
        }
        report.verdict = report.changed.empty() && found.adopted.empty() ? Verdict::NoChange : Verdict::Applied;
        report.seconds = m_clock.seconds();
        const Corpus::Parts& parts = m_draft.corpus->parts({});
        report.heldOut = parts.overlap ? 0 : parts.heldOut.size();
        if (const TradeOff* point = found.adoptedPoint()) {
            report.scoreDb = point->heldOutSnrDb;
            report.gainDb = point->snrDb - m_startDb;
        }
    }

    Document& m_draft;
    std::optional<double> m_seconds;
    const Observer& m_observer;
    Stopwatch m_clock;
    double m_startDb = 0;
    std::optional<TradeOff> m_narrow;
    std::optional<Forecast> m_forecast;
    std::optional<GoalSearcher> m_searcher;
};

}  // namespace

bool meetsGoal(Document& draft, const Context& context) {
    TradeOff point;
    measureVariant(point, draft, *draft.plan, context);
    return point.meetsGoal;
}

void reachGoal(Document& draft, std::optional<double> seconds, const Context& context, const Observer& observer) {
    if (observer.onStepStarted) observer.onStepStarted(Step::ReachGoal);
    GoalStep step(draft, seconds, observer);
    step.run(context.part(0, 1, describe(Step::ReachGoal)));
    // A model that lies in a branch shows that branch's steps, and with them the search that did the work.
    const bool repeatsBranch = !draft.plan->branches.empty() && step.report.verdict == Verdict::NoChange &&
                               draft.steps.back().step == Step::ReachGoal;
    if (!repeatsBranch) draft.steps.push_back(step.report);
    if (observer.onStepFinished) observer.onStepFinished(draft.steps.back());
}

void adoptWidenings(Document& draft, const std::vector<Widening>& widenings) {
    if (!draft.search || !draft.search->narrowPlan) {
        draft.plan = widenerFor(draft).widened(*draft.plan, widenings);
        return;
    }
    widenerFor(draft).exchange(*draft.plan, *draft.search->narrowPlan, draft.search->adopted, widenings);
    draft.search->adopted = widenings;
}

Document measureSensitivity(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Samples& samples = Corpus::of(result, context).parts(context.quiet()).all;
    result.sensitivities = rankedBySensitivity(
        measureEffects(*document.graph, *document.plan, document.target, samples, {}, context.part(0, 1, kRanking)));
    return result;
}

}  // namespace equant
