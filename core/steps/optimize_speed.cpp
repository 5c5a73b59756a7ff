#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/graph/layer.h"
#include "core/quant/lowering.h"
#include "core/runtime/cpu.h"
#include "core/runtime/work.h"
#include "core/speed/goal_ladder.h"
#include "core/speed/options.h"
#include "core/speed/rewrite.h"
#include "core/steps/drafting.h"
#include "core/steps/option_group.h"

#include <utility>
#include "core/quant/deployment.h"

namespace equant {
namespace {

constexpr Message kCannotTime{"idle-setting",
                              "'%1' has no effect, since the target '%2' cannot be timed on this computer."};
constexpr Message kSpeedChosen{"speed-chosen",
                               "Of the %1 nodes that could run in integers, %2 do. The choice was timed on %3."};
constexpr Message kSpeedReplayed{"speed-replayed",
                                 "The recipe holds the choices of an earlier search, so nothing was timed.",
                                 "Turn on 'speed.remeasure' to search on this computer."};
constexpr Message kRewritesKept{"rewrites-kept", "The export is rewritten for faster kernels: %1."};
constexpr Message kRepairsDropped{"repairs-dropped",
                                  "The whole model is fastest in float, so the operators that the repairs had added "
                                  "for its quantizers were taken out again."};

/// The promise is 1 dB on new samples, which differ from these by chance.
constexpr double kMostLossDb = 0.4;

/// Paths are left out, since they differ between machines.
std::string basisOf(const Document& document) {
    std::string text = document.source.hash + toJson(document.target).dump() + toJson(document.recipe.steps).dump();
    for (const Option& option : optionsOf(document.recipe)) {
        // An option that an earlier release lacked must not outdate that release's recipes.
        if ((contains(kJudgingKeys, option.key) || contains(SequenceOptions::kKeys, option.key) ||
             option.key == "wideEnds") &&
            option.value == optionOf({}, option.key).value)
            continue;
        if (option.kind != Option::Kind::File &&
            !isOneOf(option.key, {"target", "format", "speed.remeasure", "goal.timeLimit"}))
            text += option.key + joined(option.value);
    }
    return fmt::format("{:016x}", hashBytes(text));
}

/// The original graph, with quantized weights and nothing else.
Document withoutRepairs(const SearchWork& work, const Context& context) {
    Document plain = work.draft;
    plain.graph = plain.original;
    plain.statistics = plain.originalStatistics;
    plain.recipe.activations = Precision::Float;
    planAfresh(plain, work.samples, context);
    plain.recipe = work.draft.recipe;
    for (PairInfo& pair : plain.pairs) pair.scales.clear();
    return plain;
}

class SpeedStep {
public:
    explicit SpeedStep(const SearchWork& work)
        : m_work(work), m_draft(work.draft), m_options(m_draft.recipe.options.get<SpeedOptions>()) {}

    StepReport run(const Context& context) {
        const size_t integerNodes = integerNodesOf(*m_draft.plan).size();
        const bool replays = !m_options.remeasure && m_options.basis == basisOf(m_draft);
        if (replays) {
            if (m_options.dropsRepairs) m_draft = withoutRepairs(m_work, context);
        } else {
            m_options = {.basis = basisOf(m_draft), .cpu = cpuName()};
            m_found.cutShort = !runWithin(m_work.seconds, context, [&](const Context& limited) { search(limited); });
        }
        adopt();
        const NameSet left = m_options.dropsRepairs ? NameSet() : integerNodesOf(*m_draft.plan);
        StepReport report{.verdict = m_options.choices == SpeedVariant() ? Verdict::NoChange : Verdict::Applied,
                          .changed = {m_options.choices.inFloat.begin(), m_options.choices.inFloat.end()},
                          .notes = {note(kSpeedChosen, integerNodes, left.size(), m_options.cpu)}};
        if (!m_draft.plan->rewrites.empty())
            report.notes.push_back(note(kRewritesKept, joined(m_draft.plan->rewrites)));
        if (m_options.dropsRepairs) report.notes.push_back(note(kRepairsDropped));
        if (replays) report.notes.push_back(note(kSpeedReplayed));
        return report;
    }

private:
    void adopt() {
        m_found.samples = m_work.measuredSamples;
        m_found.adopted = m_options.choices.widenings();
        m_found.narrowPlan = std::make_shared<const Plan>(*m_draft.plan);
        std::ranges::stable_sort(m_found.points, {}, &TradeOff::cost);
        m_draft.plan = m_options.choices.appliedTo(*m_draft.plan, widenerFor(m_draft));
        m_draft.search = m_found;
        m_draft.recipe.options.edit<SpeedOptions>() = m_options;
    }

    /// As the forecast of the search for a goal counts it: half for the work, and half for the stored weights.
    void price(TradeOff& point, const Graph& graph, const Plan& plan) const {
        struct Share {
            double part = 0;
            double whole = 0;

            void add(double amount, double share) {
                part += amount * share;
                whole += amount;
            }
        };
        Share work;
        Share stored;
        for (const Node& node : graph.nodes) {
            const NodePlan* planned = plan.active(node.name);
            if (!isWeightedOp(node) || !m_costs.contains(node.name)) continue;
            const bool isInteger = planned != nullptr && (!planned->inputs.empty() || planned->isDynamic);
            const double share = bitsOf(plan.precisionOf(node)) / 32.0;
            work.add(m_costs.at(node.name), isInteger ? share : 1);
            if (const Tensor* weights = graph.constant(node.input(1))) stored.add(double(weights->size()), share);
            point.floatLayers += isInteger ? 0 : 1;
        }
        if (work.whole > 0 && stored.whole > 0) point.cost = (work.part / work.whole + stored.part / stored.whole) / 2;
    }

    TradeOff pointOf(const Document& document, const SpeedVariant& variant, const Context& context) {
        const Plan plan = variant.appliedTo(*document.plan, widenerFor(document));
        TradeOff point{.widenings = variant.widenings()};
        price(point, *document.graph, plan);
        m_work.measure(point, document, plan, context.quiet());
        std::erase_if(m_found.points, [&](const TradeOff& other) { return other.widenings == point.widenings; });
        m_found.points.push_back(point);
        if (m_work.observer.onTradeOff) m_work.observer.onTradeOff(point);
        return point;
    }

    [[nodiscard]] bool isGoodEnough(const TradeOff& point) const {
        if (m_draft.recipe.goal.isSet()) return point.meetsGoal;
        return !(point.snrDb < m_plain.snrDb - kMostLossDb);
    }

    /// Takes the variant, or failing that the same without the rewrites that add noise, if it is accurate enough.
    bool tryToTake(SpeedVariant& variant, const Context& context) {
        const auto addsNoise = [](const std::string& name) { return rewrites().at(name).addsNoise; };
        for (bool isNew = true; isNew; isNew = std::erase_if(variant.rewrites, addsNoise) > 0) {
            if (!isGoodEnough(variant == SpeedVariant() ? m_plain : pointOf(m_draft, variant, context))) continue;
            m_options.choices = variant;
            return true;
        }
        return false;
    }

    void climbToGoal(const SpeedVariant& start, const RegionModel& regions, const Context& context) {
        const auto effects = measureEffects(*m_draft.graph, *m_draft.plan, m_draft.target, m_work.samples, {},
                                            context.part(0, 0.6, kRanking), m_work.examiner);
        m_draft.sensitivities = rankedBySensitivity(effects);
        const std::vector<SpeedVariant> ladder = accuracyLadder(start, *m_draft.plan, regions, effects, context);
        size_t low = 0;
        size_t high = ladder.size() - 1;
        m_options.choices = ladder[high];
        while (high > low + 1) {
            const size_t middle = (low + high) / 2;
            (pointOf(m_draft, ladder[middle], context).meetsGoal ? high : low) = middle;
            m_options.choices = ladder[high];
            context.report(1 - 0.4 * double(high - low) / double(ladder.size()));
        }
        if (high + 1 == ladder.size()) pointOf(m_draft, ladder[high], context);
    }

    /// The repairs may have added operators, which a model in float does not need.
    void tryWithoutRepairs(const SpeedSearch& speed, const Context& context) {
        if (m_draft.graph->nodes.size() <= m_draft.original->nodes.size() ||
            !speed.isBeatenBy(m_options.choices, *m_draft.original, context))
            return;
        Document plain = withoutRepairs(m_work, context);
        const SpeedVariant variant{.inFloat = integerNodesOf(*plain.plan)};
        const std::vector<TradeOff> earlier = std::exchange(m_found.points, {});
        if (!isGoodEnough(pointOf(plain, variant, context))) {
            m_found.points = earlier;
            return;
        }
        m_draft = std::move(plain);
        m_options.dropsRepairs = true;
        m_options.choices = variant;
    }

    void search(const Context& context) {
        const Stopwatch clock;
        const Feed feed = timingFeed(*m_draft.graph, m_work.timingSample, m_draft.recipe.timing);
        m_costs = workByNode(*m_draft.graph, m_work.timingSample, context.stop);
        m_plain = pointOf(m_draft, {}, context);
        // It takes no longer than the repairs do, and keeps time to measure the accuracy of what it finds.
        const double allowed = std::min(m_work.repairSeconds, m_work.seconds.value_or(m_work.repairSeconds) / 2);
        const Document start = m_draft;
        const Widener widener = widenerFor(start);
        SpeedSearch speed(*start.plan, widener, feed, Deployment(m_draft.target).timing(m_draft.recipe.timing),
                          std::max(allowed - 1.5 * clock.seconds(), allowed / 2));
        const bool hasGoal = m_draft.recipe.goal.isSet();
        try {
            speed.run(context.part(0, hasGoal ? 0.5 : 0.95));
        } catch (const Cancelled&) {
            // There is no time left to measure, but layers in float are at least as accurate as they were in integers.
            m_options.choices.inFloat = speed.leaders().back().inFloat;
            throw;
        }
        std::vector<SpeedVariant> leaders = speed.leaders();
        if (!tryToTake(leaders.back(), context)) {
            if (hasGoal) {
                climbToGoal(leaders.back(), speed.regions().value(), context.part(0.5, 1));
            } else {
                for (leaders.pop_back(); !tryToTake(leaders.back(), context);) leaders.pop_back();
            }
        }
        tryWithoutRepairs(speed, context.quiet());
    }

    const SearchWork& m_work;
    Document& m_draft;
    SpeedOptions m_options;
    GoalSearch m_found;
    TradeOff m_plain;
    std::map<std::string, double> m_costs;
};

StepReport optimizeSpeed(const SearchWork& work, const Context& context) {
    if (Deployment(work.draft.target).isReal()) return SpeedStep(work).run(context);
    work.draft.runFindings.push_back(warning(kCannotTime, "optimize", work.draft.target.name));
    return {.verdict = Verdict::NoChange};
}

}  // namespace

Step optimizeSpeedStep() {
    return {.name = kOptimizeSpeedStep,
            .about = Message{"step-optimize-speed", "Optimize speed",
                             "Times the model, and runs each part of it in integers or in float, whichever is faster."},
            .stage = Step::Stage::Search,
            .plot = Step::Plot::TradeOffs,
            .cost = 25,
            .options = optionGroupOf<SpeedOptions>(),
            .insists = [](const Recipe& recipe) { return recipe.optimize == Aim::Speed; },
            .search = optimizeSpeed};
}

}  // namespace equant
