#include "core/engine/planning.h"

#include <utility>
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/engine/corpus.h"
#include "core/engine/model_meter.h"
#include "core/engine/variants.h"
#include "core/passes/options.h"
#include "core/planner/planner.h"
#include "core/platform/cpu.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/speed/rewrite.h"
#include "core/steps/drafting.h"

namespace equant {
namespace {

constexpr Message kSpeedChosen{"speed-chosen",
                               "Of the %1 layers that could compute in integers, %2 are faster that way on %3."};
constexpr Message kNotTimedHere{"planned-by-cost",
                                "This computer's times say nothing about the target, so all layers start in integers."};
constexpr Message kSpeedReplayed{"speed-replayed",
                                 "The recipe holds the choices of an earlier search, so nothing was timed.",
                                 "Turn on 'speed.remeasure' to search on this computer."};
constexpr Message kRewritesKept{"rewrites-kept", "The export is rewritten for faster kernels: %1."};
constexpr Message kRepairsDropped{"repairs-dropped",
                                  "The whole model computes in float, so the repairs for integers were taken back."};
constexpr Message kLayersSpared{"layers-spared",
                                "At 8 bits the model would keep only %1 dB, so these layers stay in float: %2."};

/// What a rewrite may cost, against the model with all layers in integers.
constexpr double kMostLossDb = 0.4;
/// Fitted rounding leaves about this share of the weights' noise.
constexpr double kFittedWeightNoise = 0.4;
/// The error is then half as large as the output.
constexpr double kRuinedDb = 6;
/// Each variant of a race has to be lowered and loaded, so a large model gets fewer.
constexpr uint64_t kRacedBytes = 1'000'000'000;
// The export adds metadata, and is timed anew.
constexpr double kStampBytes = 256;
constexpr double kTimeMargin = 0.97;
constexpr double kPatienceSeconds = 300;

FormRules rulesFor(const Document& draft) {
    const Recipe& recipe = draft.recipe;
    const Target& target = draft.target;
    const Precision activations = placementFor(recipe).activations;
    FormRules rules{.isTimed = isTimedHere(draft)};
    // ONNX Runtime has no 16-bit kernels.
    if (!rules.isTimed && (!target.runsInOnnxRuntime || activations == Precision::Int4))
        rules.wide = nextWider(target.activations, activations);
    for (const Precision width : target.weights.precisions) {
        if (width != Precision::Float8 && bitsOf(width) >= bitsOf(recipe.narrowestWeights()))
            rules.weights.push_back(width);
    }
    if (target.coverage != Coverage::Everywhere || !recipe.goal.bounds.empty()) {
        rules.weights.push_back(Precision::Float);
    } else if (rules.wide == Precision::Float) {
        rules.wide.reset();
    }
    return rules;
}

/// These layers compute in float whatever their operands are.
void addLayersWithoutKernel(const Graph& graph, const Plan& plan, std::vector<Widening>& widenings) {
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = node.is({"Conv", "ConvTranspose"}) ? plan.active(node.name) : nullptr;
        if (planned != nullptr && !planned->inputs.empty() && planned->outputs.empty())
            widenings.push_back({.node = node.name, .keepsWeights = true});
    }
    for (const BranchPlan& branch : plan.branches) addLayersWithoutKernel(*branch.graph, *branch.plan, widenings);
}

Names applicableRewrites(const Document& draft, Names wanted) {
    Plan plan = *draft.plan;
    plan.rewrites = std::exchange(wanted, {});
    std::ignore = lowerForExport(*draft.graph, plan, draft.target, &wanted);
    return wanted;
}

Names withoutNoise(Names names) {
    std::erase_if(names, [](const std::string& name) { return rewrites().at(name).addsNoise; });
    return names;
}

std::string modelOf(const Document& draft, const Context& context) {
    uint64_t samples = 0;
    for (const Fingerprint& sample : draft.corpus->given().fingerprints(context)) samples += sample.hash;
    return fmt::format("{:016x}", hashBytes(draft.source.hash + toJson(draft.target).dump(), samples));
}

PlannerOptions optionsFor(const Document& draft, const Context& context) {
    const Recipe& recipe = draft.recipe;
    const bool isTimed = isTimedHere(draft);
    PlannerOptions options{.policy = {.aim = recipe.optimize, .isTimed = isTimed}};
    if (recipe.goal.maxSize) options.policy.mostBytes = *recipe.goal.maxSize - kStampBytes;
    if (recipe.goal.maxTime) options.policy.mostTime = *recipe.goal.maxTime * kTimeMargin;
    options.hasRepairs = draft.graph != draft.original && draft.plan->integerLayers(*draft.graph) > 0 &&
                         recipe.options.get<SplitOptions>().nodes.empty();
    const bool wantsSpeed = options.policy.actualAim() == Aim::Speed &&
                            recipe.narrowestWeights() == recipe.startingWeights() && !recipe.goal.maxSize &&
                            !recipe.goal.maxTime;
    const bool takesFirst = wantsSpeed && recipe.preset == Preset::Fast;
    // A search that times nothing has to end alike on every computer.
    if (isTimed && recipe.preset != Preset::Best) options.patience = kPatienceSeconds;
    if (takesFirst) options.patience = 0;
    // Without times, there is no slack to spend on accuracy.
    options.isLazy = wantsSpeed && (takesFirst || !isTimed);
    options.weightNoise = wantsRepairs(recipe) ? kFittedWeightNoise : 1;
    options.mostFloatLayers = isTimed || !recipe.hasRanges() ? 1 : 0.5;
    if (context.evaluator && recipe.goal.needsTask()) options.mostRuns = 5;
    return options;
}

StepReport reportOf(const Assignment& chosen, const Plan& plan) {
    StepReport report{.step = kReachGoalStep,
                      .verdict = chosen.widenings.empty() ? Verdict::NoChange : Verdict::Applied};
    for (const Widening& widening : chosen.widenings) {
        if (!contains(report.changed, widening.node + widening.tensor))
            report.changed.push_back(widening.node + widening.tensor);
    }
    Names applied = plan.rewrites;
    if (std::erase(applied, kFoldScales); !applied.empty())
        report.notes.push_back(note(kRewritesKept, joined(applied)));
    if (chosen.dropsRepairs) report.notes.push_back(note(kRepairsDropped));
    return report;
}

}  // namespace

Planning::Planning(Document& draft, PlannerChoices stored, const Observer& observer, const Context& context)
    : m_draft(draft),
      m_observer(observer),
      m_choices{.settings = settingsOf(draft.recipe), .model = modelOf(draft, context.quiet()), .cpu = cpuName()} {
    m_replays = !stored.remeasure && stored.settings == m_choices.settings &&
                (stored.model.empty() || stored.model == m_choices.model);
    if (!m_replays) return;
    stored.model = m_choices.model;
    m_choices = std::move(stored);
}

void Planning::finish(StepReport report, const Stopwatch& clock, size_t position) {
    report.seconds = clock.seconds();
    for (const StepReport& later : std::span(m_draft.steps).subspan(position)) report.seconds -= later.seconds;
    m_draft.triedSteps.push_back(report.step);
    m_draft.steps.insert(m_draft.steps.begin() + ptrdiff_t(position), std::move(report));
    for (const StepReport& done : std::span(m_draft.steps).subspan(position)) {
        if (m_observer.onStepFinished) m_observer.onStepFinished(done);
    }
}

Names Planning::place(std::optional<double> seconds, const Context& context) {
    if (m_observer.onStepStarted) m_observer.onStepStarted(kOptimizeSpeedStep);
    const Stopwatch clock;
    const size_t layers = m_draft.plan->integerLayers(*m_draft.graph);
    const auto search = [&](const Context& limited) {
        m_integerBytes = double(bytesOf(exportOf(m_draft)));
        Assignment start;
        addLayersWithoutKernel(*m_draft.graph, *m_draft.plan, start.widenings);
        Document base = m_draft;
        assign(base, start, limited);
        const bool isQuick = m_draft.recipe.preset == Preset::Fast;
        Names possible = applicableRewrites(base, isQuick ? withoutNoise(rewrites().names()) : rewrites().names());
        std::erase(possible, kFoldScales);
        ModelMeter meter(base, rulesFor(base), possible);
        const size_t variants = isQuick ? 0 : std::max<size_t>(kRacedBytes / (m_draft.source.bytes + 1), 3);
        m_fastest = findFastest(meter, possible, variants, limited.part(0, 1, steps().at(kOptimizeSpeedStep).about));
        m_choices.fastest = m_fastest.assignment;
        std::ranges::copy(start.widenings, std::back_inserter(m_choices.fastest.widenings));
    };
    const bool isWhole = m_replays || !isTimedHere(m_draft) || runWithin(seconds, context, search);
    if (!isWhole) m_choices.settings.clear();
    m_draft.recipe.options.edit<PlannerChoices>().fastest = m_choices.fastest;
    assign(m_draft, {m_choices.fastest.widenings}, context.quiet());

    StepReport report{.step = kOptimizeSpeedStep,
                      .verdict = m_choices.fastest.widenings.empty() ? Verdict::NoChange : Verdict::Applied};
    for (const Widening& widening : m_choices.fastest.widenings) report.changed.push_back(widening.node);
    if (isWhole)
        report.notes.push_back(isTimedHere(m_draft) ? note(kSpeedChosen, layers,
                                                           m_draft.plan->integerLayers(*m_draft.graph), m_choices.cpu)
                                                    : note(kNotTimedHere));
    if (m_replays) report.notes.push_back(note(kSpeedReplayed));
    finish(report, clock, m_draft.steps.size());
    return isWhole ? Names() : Names{kOptimizeSpeedStep};
}

void Planning::keepPlacement(const Assignment& fastest) {
    m_choices.fastest = fastest;
    m_integerBytes = double(bytesOf(exportOf(m_draft)));
}

Names Planning::rewritesWorthTheirNoise(const Context& context) const {
    Names all = m_choices.fastest.rewrites;
    if (isTimedHere(m_draft)) all.emplace_back(kFoldScales);
    Names exact = withoutNoise(all);
    if (exact == all || m_draft.plan->integerLayers(*m_draft.graph, true) == 0) return exact;
    ModelMeter meter(m_draft, {}, {});
    const double db = meter.roughSnrDb({{}, all}, context) + kMostLossDb;
    if (!(db < meter.roughSnrDb({{}, exact}, context))) return all;
    const std::vector<double> times = meter.race({{{}, all}, {{}, exact}}, context);
    if (times[1] < 1.05 * times[0]) return exact;
    Document inIntegers = m_draft;
    inIntegers.recipe.options.edit<PlannerChoices>() = {};
    planAfresh(inIntegers, m_draft.corpus->parts(context).all, context);
    return db >= ModelMeter(inIntegers, {}, {}).roughSnrDb({}, context) ? all : exact;
}

Names Planning::choose(std::optional<double> seconds, const Context& context) {
    if (m_observer.onStepStarted) m_observer.onStepStarted(kReachGoalStep);
    const Stopwatch clock;
    const bool learns = takesGradients(m_draft.recipe);
    const Context own = context.part(0, learns ? 0.2 : 1, steps().at(kReachGoalStep).about);
    PlannerOptions options = optionsFor(m_draft, context);
    options.prices = m_fastest.prices;
    options.policy.integerCost = m_fastest.integerTime;
    // With 4 bits allowed, the size is held against the smallest model that is accurate enough.
    options.policy.integerBytes = m_draft.recipe.hasFourBits() ? 0 : (isTimedHere(m_draft) ? m_integerBytes : 1e30);
    Frontier frontier;
    std::optional<Document> best;
    Assignment bestAssignment{{}, withoutNoise(m_choices.fastest.rewrites)};
    const auto listen = [&](const TradeOff& point, Document variant) {
        frontier.points.push_back(point);
        if (m_observer.onTradeOff) m_observer.onTradeOff(point);
        // The pick may return to an earlier point, which is then fitted again.
        if (options.policy.pick(frontier.points) + 1 < frontier.points.size()) return;
        best = std::move(variant);
        bestAssignment = point.assignment;
    };
    std::optional<ModelMeter> meter;
    std::optional<Planner> planner;
    const auto search = [&](const Context& limited) {
        options.rewrites = m_replays ? m_choices.chosen.rewrites : rewritesWorthTheirNoise(limited.quiet());
        meter.emplace(m_draft, rulesFor(m_draft), options.rewrites).onMeasured = listen;
        TradeOff stored{m_choices.chosen};
        m_replays ? meter->measure(stored, limited) : planner.emplace(*meter, options).run(limited);
    };
    const bool isWhole = runWithin(seconds, own, search);
    if (planner) frontier = planner->result();
    if (m_replays) frontier.adopted = m_choices.chosen.widenings;
    if (const TradeOff* point = frontier.adoptedPoint()) {
        m_choices.chosen = point->assignment;
    } else if (!m_replays) {
        m_choices.chosen = bestAssignment;
    }
    frontier.samples = m_draft.corpus->given().size();
    frontier.cutShort = !isWhole;
    frontier.narrowPlan = std::make_shared<const Plan>(*m_draft.plan);
    frontier.narrowGraph = m_draft.graph;

    const size_t position = m_draft.steps.size();
    const bool isFitted = best && bestAssignment == m_choices.chosen && (!learns || !isWhole);
    if (isFitted) {
        m_draft = std::move(*best);
    } else {
        assign(m_draft, m_choices.chosen, context.quiet());
    }
    if (meter) m_draft.sensitivities = meter->sensitivities;
    const StepReport report = reportOf(m_choices.chosen, *m_draft.plan);
    m_draft.search = std::move(frontier);
    finish(report, clock, position);

    Names skipped;
    if (!isFitted)
        skipped = fitRounding(m_draft, false, seconds ? std::optional(*seconds - clock.seconds()) : std::nullopt,
                              context.part(learns ? 0.2 : 1, 1), m_observer);
    if (!isWhole) skipped.insert(skipped.begin(), kReachGoalStep);
    // What a run that was cut short has found is not worth following again.
    if (!isWhole && !m_replays) m_choices.settings.clear();
    m_draft.recipe.options.edit<PlannerChoices>() = m_choices;
    return skipped;
}

void spareRuinousLayers(Document& draft, const Context& context) {
    constexpr size_t kSamplesToCheck = 8;
    constexpr double kRescuedDb = 15;
    const PlacementOptions placement = placementFor(draft.recipe);
    const Samples& samples = draft.corpus->calibration();
    if (samples.empty() || draft.corpus->isDerived() || draft.target.coverage == Coverage::Everywhere ||
        placement.weights != Precision::Int8 || (placement.activations != Precision::Int8 && !placement.isDynamic))
        return;
    const double db =
        Judge(*draft.original, HeldOutSamples(samples.first(kSamplesToCheck)), context)
            .worstOutputDb(lower(*draft.graph, *draft.plan, draft.target), executionFor(draft.target), context);
    if (db >= kRuinedDb) return;
    ModelMeter meter(draft, {.weights = {Precision::Float}}, {});
    meter.floor = {kRescuedDb, 1, 50, 100};
    Planner planner(
        meter,
        {.policy = {.isTimed = false, .integerBytes = 1e30}, .isLazy = true, .mostFloatLayers = 0.1, .mostRuns = 5});
    planner.run(context);
    const Frontier frontier = planner.result();
    if (frontier.adopted.empty() || !(frontier.adoptedPoint()->snrDb >= std::max(db, 0.0) + kRuinedDb)) return;
    assign(draft, {frontier.adopted}, context);
    Names spared;
    for (const Widening& widening : frontier.adopted) spared.push_back(widening.node);
    draft.runFindings.push_back(note(kLayersSpared, formatDecimal(db), joined(spared)));
}

void requireSuitableGoal(Document& draft, const Context& context) {
    const Goal& goal = draft.recipe.goal;
    if (!goal.needsTask() || context.evaluator) return;
    const Accuracy accuracy = draft.corpus->goalReference(goal, context).compare(draft.corpus->floatModel(), context);
    for (const auto& [name, bound] : goal.bounds) {
        if (metrics().at(name).check) metrics().at(name).check(accuracy);
    }
}

}  // namespace equant
