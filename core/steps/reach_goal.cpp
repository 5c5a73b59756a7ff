
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/runtime/work.h"
#include "core/search/goal_search.h"
#include "core/search/widening.h"
#include "core/steps/drafting.h"

namespace equant {
namespace {

constexpr Message kWidening{"widening", "Trying wider tensors and layers"};
constexpr Message kSplitForGoal{"split-for-goal", "It was split, since the target has no wider weights."};

/// Of the time that is left; the rest is for trying what the ranking suggests.
constexpr double kRankingShare = 0.6;
/// A split doubles a layer's work, so it has to gain more than the samples' chance could.
constexpr double kSplitWorthDb = 0.5;

class GoalStep {
public:
    explicit GoalStep(const SearchWork& work)
        : m_work(work), m_draft(work.draft), m_seconds(work.seconds), m_observer(work.observer) {}

    void run(const Context& context) {
        const bool isWhole = runWithin(timeLeft(), context, [&](const Context& limited) { search(limited); });
        GoalSearch found = m_searcher ? m_searcher->result() : GoalSearch();
        if (found.points.empty() && m_narrow) found.points = {*m_narrow};
        found.cutShort = !isWhole;
        found.samples = m_work.measuredSamples;
        found.narrowPlan = std::make_shared<const Plan>(*m_draft.plan);
        m_draft.plan = widenerFor(m_draft).widened(*m_draft.plan, found.adopted);
        m_draft.search = std::move(found);
        finishReport();
    }

    StepReport report;

private:
    [[nodiscard]] std::optional<double> timeLeft(double share = 1) const {
        return m_seconds ? std::optional((*m_seconds - m_clock.seconds()) * share) : std::nullopt;
    }

    /// Without time for a ranking, a forecast knows only the costs.
    [[nodiscard]] Forecast forecastFor(Document& draft, std::optional<double> seconds, const Context& context) const {
        const Samples& samples = m_work.samples;
        const auto work = workByNode(*draft.graph, samples.batch(0).feed, context.stop);
        auto effects =
            measureEffects(*draft.graph, *draft.plan, m_draft.target, samples, seconds, context, m_work.examiner);
        draft.sensitivities = rankedBySensitivity(effects);
        return {*draft.graph,       *draft.plan, m_draft.target,
                std::move(effects), work,        draft.recipe.optimize == Aim::Size};
    }

    [[nodiscard]] TradeOff narrowPointOf(Document& draft, const Context& context) const {
        TradeOff point = forecastFor(draft, 0, context.quiet()).priced({});
        m_work.measure(point, draft, *draft.plan, context);
        return point;
    }

    /// A split doubles a layer's work, which is still less than float, the only other way to finer weights.
    void splitWhereItPays(const Context& context) {
        for (const SplitSuggestion& split : m_work.suggestSplits(m_draft, context)) {
            if (split.gainDb < kSplitWorthDb || m_narrow->meetsGoal) return;
            Document trial = m_work.edited(m_draft, edits::SplitLayer{{split.node}, split.threshold}, context.quiet());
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
        if (!m_narrow->meetsGoal && !m_work.measuresSlowly &&
            nextWider(m_draft.target.weights, m_draft.recipe.startingWeights()) == Precision::Float)
            runWithin(timeLeft(0.25), context.part(0.04, 0.1), [&](const Context& part) { splitWhereItPays(part); });
        if (m_observer.onTradeOff) m_observer.onTradeOff(*m_narrow);
        if (m_narrow->meetsGoal) return;

        m_forecast.emplace(forecastFor(m_draft, timeLeft(kRankingShare), context.part(0.1, 0.6, kRanking)));
        m_searcher.emplace(*m_forecast, [this](TradeOff& point, const Context& part) {
            m_work.measure(point, m_draft, widenerFor(m_draft).widened(*m_draft.plan, point.widenings), part);
            if (m_observer.onTradeOff) m_observer.onTradeOff(point);
        });
        m_searcher->run(*m_narrow, m_work.measuresSlowly, context.part(0.6, 1, kWidening));
    }

    void finishReport() {
        const GoalSearch& found = *m_draft.search;
        for (const Node& node : m_draft.graph->nodes) {
            if (m_draft.plan->precisionOf(node) != found.narrowPlan->precisionOf(node))
                report.changed.push_back(node.name);
        }
        report.verdict = report.changed.empty() && found.adopted.empty() ? Verdict::NoChange : Verdict::Applied;

        if (const TradeOff* point = found.adoptedPoint()) {
            report.scoreDb = point->heldOutSnrDb;
            report.gainDb = point->snrDb - m_startDb;
        }
    }

    const SearchWork& m_work;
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

Step reachGoalStep() {
    return {.name = kReachGoalStep,
            .about = Message{"step-reach-goal", "Reach the goal",
                             "Gives more bits to as few tensors and layers as the goal needs."},
            .stage = Step::Stage::Search,
            .plot = Step::Plot::TradeOffs,
            .cost = 50,
            .insists = [](const Recipe& recipe) { return recipe.goal.isSet(); },
            .search =
                [](const SearchWork& work, const Context& context) {
                    // The search for speed has met the goal in its own way.
                    if (work.draft.recipe.optimize == Aim::Speed && work.draft.search)
                        return StepReport{.verdict = Verdict::NoChange};
                    GoalStep step(work);
                    step.run(context);
                    return step.report;
                }};
}

}  // namespace equant
