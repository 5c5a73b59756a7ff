#include "core/engine/model_meter.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/engine/branches.h"
#include "core/engine/corpus.h"
#include "core/engine/variants.h"
#include "core/graph/model_file.h"
#include "core/planner/costs.h"
#include "core/planner/sensitivity.h"
#include "core/quant/deployment.h"
#include "core/runtime/work.h"
#include "core/steps/drafting.h"

#include <cmath>
#include <set>

namespace equant {
namespace {

constexpr Message kTimingVariants{"timing-variants", "Timing variants of the model"};
constexpr Message kSteeredByEvaluation{"searched-on-evaluation",
                                       "Only the evaluation samples have labels, so the search measured its variants "
                                       "on them. The figure may flatter the model a little.",
                                       "Give labels for the calibration samples too."};

// Of CPU time, for one model.
constexpr double kRaceSeconds = 0.06;
constexpr double kSecondsOfProfile = 0.1;
constexpr size_t kFewestRounds = 5;
/// Each run of a ranking loads the model's weights, so a large model gets fewer.
constexpr double kRankedBytes = 4e9;
/// A dynamic layer's run shows its input's noise and its weights' together.
constexpr double kInputShareOfDynamic = 0.7;
/// A range that is taken at run time leaves about this share of a fixed one's noise.
constexpr double kDynamicOverFixed = 0.4;

}  // namespace

TimingOptions ModelMeter::timing() const { return Deployment(m_base.target).timing(m_base.recipe.timing); }

Graph ModelMeter::roughExportOf(const Assignment& assignment, const Context& context) const {
    Document variant = m_base;
    assign(variant, assignment, context.quiet());
    return exportOf(variant);
}

const std::vector<std::pair<Feed, double>>& ModelMeter::feeds(const Context& context) {
    if (!m_feeds.empty()) return m_feeds;
    const std::vector<Session> forms = m_base.corpus->floatModelsToTime(timing());
    for (const Feed& step : m_base.corpus->timedSteps(context)) {
        const Feed feed = m_feeds.empty() ? timingFeed(*m_base.original, step, timing()) : step;
        const std::vector<Timing> times = timeInTurn(m_float.empty() ? forms : m_float, feed, 3, kRaceSeconds, context);
        const auto faster = std::ranges::min_element(times, {}, &Timing::ms);
        if (m_float.empty()) m_float = {forms[faster - times.begin()]};
        m_feeds.emplace_back(feed, 1 / faster->ms());
    }
    return m_feeds;
}

Sites ModelMeter::sites(const Context& context) {
    Sites sites = sitesOf(*m_base.graph, *m_base.plan, m_base.target, m_rules);
    sites.otherBytes = double(bytesOf(roughExportOf({{}, m_rewrites}, context)));
    std::set<Arithmetic> kinds;
    for (const Site& site : sites.list) {
        sites.otherBytes -= site.forms[0].bytes;
        for (const Form& form : site.forms) kinds.insert(form.arithmetic);
    }
    if (!m_rules.isTimed) {
        tabulateTimes(sites, workByNode(*m_base.graph, m_base.corpus->timedSteps(context)[0], context.stop),
                      placementFor(m_base.recipe).activations);
        return sites;
    }
    Profiles profiles;
    for (const Arithmetic kind : kinds.size() > 1 ? kinds : std::set<Arithmetic>()) {
        context.part(0, 1, kTimingVariants).nth(profiles.size(), kinds.size()).check();
        const Graph model = roughExportOf({wideningsOf(sites, allAs(sites, kind)), m_rewrites}, context);
        for (const auto& [feed, weight] : feeds(context)) {
            for (LayerTime& layer : profileLayers(model, *m_base.graph, feed, timing(), kSecondsOfProfile, context)) {
                layer.ms *= weight;
                profiles[kind].push_back(std::move(layer));
            }
        }
    }
    takeTimes(sites, *m_base.graph, *m_base.plan, profiles, feeds(context)[0].first);
    return sites;
}

void ModelMeter::rank(Sites& sites, const Context& context) {
    const RankingBudget budget{size_t(std::clamp(kRankedBytes / double(m_base.source.bytes + 1), 24.0, 128.0)), 3e11,
                               16};
    std::vector<Effect> effects;
    const auto measurePart = [&](const Document& part, const Context& own, const Examiner* examiner) {
        Plan plan = *part.plan;
        plan.branches.clear();
        std::ranges::copy(measureEffects(*part.graph, plan, part.target, part.corpus->parts(own.quiet()).fit, budget,
                                         own.part(0, 1, kRanking), examiner),
                          std::back_inserter(effects));
    };
    const double share = m_base.plan->branches.empty() ? 1 : 0.2;
    measurePart(
        m_base, context.part(0, share),
        m_base.recipe.goal.needsTask() ? m_base.corpus->calibrationReference(context.quiet()).examiner() : nullptr);
    Document copy = m_base;
    refineBranches(copy, context.part(share, 1),
                   [&](const Document& branch, const Context& own) { measurePart(branch, own, nullptr); });

    std::map<std::string, double> ofWeights;
    for (const auto& [source, noise] : effects) {
        if (source.tensor.empty()) ofWeights[source.node] += noise;
        if (sites.groups.contains(source.tensor)) sites.groups.at(source.tensor).amount += noise;
    }
    for (Site& site : sites.list) {
        const bool isDynamic = site.forms[0].arithmetic == Arithmetic::Dynamic;
        site.dynamicNoise = isDynamic ? kInputShareOfDynamic * ofWeights[site.node] : 0;
        site.weightNoise = ofWeights[site.node] - site.dynamicNoise;
        if (sites.groups.contains(site.inputGroup))
            site.dynamicNoise = kDynamicOverFixed * sites.groups.at(site.inputGroup).amount;
    }
    // A full list is measured when the user asks for one.
    if (std::ranges::none_of(effects, [](const Effect& effect) { return std::isnan(effect.source.snrDb); }) &&
        share == 1)
        sensitivities = rankedBySensitivity(effects);
}

std::vector<double> ModelMeter::race(const std::vector<Assignment>& variants, const Context& context) {
    const bool isLarge = m_base.source.bytes > context.largeModelBytes / 2;
    // Each time is a share of the float model's, so a large model's variants need not be in memory together.
    if (variants.size() > 1 && isLarge) {
        std::vector<double> shares;
        shares.reserve(variants.size());
        for (const Assignment& variant : variants) shares.push_back(race({variant}, context)[0]);
        return shares;
    }
    context.part(0, 0, kTimingVariants).check();
    std::erase_if(m_loaded, [&](const auto& entry) { return !contains(variants, entry.first); });
    if (isLarge) returnFreedMemory();
    const auto& timed = feeds(context);
    std::vector<Session> models(variants.size() + 1, m_float[0]);
    context.quiet().forEach(variants.size(), [&](size_t i, size_t) {
        models[i] = m_loaded.contains(variants[i])
                        ? m_loaded.at(variants[i])
                        : Session(roughExportOf(variants[i], context), Execution::Fused, timing().on(context.backend));
    });
    std::vector<double> shares(variants.size());
    for (const auto& [feed, weight] : timed) {
        const std::vector<Timing> times =
            timeInTurn(models, feed, kFewestRounds, kRaceSeconds * double(models.size()), context);
        for (size_t i = 0; i < shares.size(); ++i) shares[i] += times[i].shareOf(times.back()) / double(timed.size());
    }
    for (size_t i = 0; i < variants.size(); ++i) m_loaded.emplace(variants[i], models[i]);
    return shares;
}

double ModelMeter::roughSnrDb(const Assignment& assignment, const Context& context) const {
    const Session model = Deployment(m_base.target).load(roughExportOf(assignment, context), context.backend);
    return m_base.corpus->calibrationReference(context.quiet()).compare(model, context.quiet()).worstSnrDb();
}

void ModelMeter::measure(TradeOff& point, const Context& context) {
    Document variant = m_base;
    assign(variant, point.assignment, context.quiet());
    // A variant whose rounding was cut short would not be what its assignment stands for.
    if (!fitRounding(variant, true, {}, context.part(0, 0.85)).empty()) throw Cancelled();
    const Graph lowered = exportOf(variant);
    point.bytes = bytesOf(lowered);

    Corpus& corpus = *m_base.corpus;
    const Goal& goal = m_base.recipe.goal;
    const Reference& reference = corpus.goalReference(goal, context.quiet());
    const std::vector<SampleErrors> errors =
        reference.errorsOf(Deployment(m_base.target).load(lowered, context.backend), context.part(0.85, 1));
    Accuracy accuracy = reference.accuracyFrom(errors);
    if (context.evaluator && goal.needsTask()) {
        const ScratchFolder scratch;
        accuracy.evaluator = corpus.evaluatorOn(saveModel(lowered, scratch.path() / "variant.onnx"), context.quiet());
    }
    point.drop = accuracy.drop();
    // That no answer has changed does not mean that none will.
    const bool isBlind = accuracy.dropError == 0 && point.drop && !accuracy.evaluator;
    point.dropError = isBlind ? 100 / double(accuracy.samples) : accuracy.dropError;

    // Fitted rounding flatters the samples that it has seen, so the others have the last word.
    const bool isOnCalibration = &reference == &corpus.calibrationReference(context.quiet());
    const Corpus::Parts& parts = corpus.parts(context.quiet());
    const size_t seen =
        isOnCalibration && !parts.overlap && reference.samples().rollout() == nullptr ? parts.fit.size() : 0;
    point.heldOutSnrDb = kUnmeasured;
    for (size_t i = 0; i < accuracy.outputs.size(); ++i) {
        OutputError& output = accuracy.outputs[i];
        if (std::isnan(output.snrDb)) continue;
        const double heldOutDb = typicalDeviation(std::span(errors).subspan(seen), i).snrDb();
        point.heldOutSnrDb = std::fmin(point.heldOutSnrDb, heldOutDb);
        output.snrDb = std::fmin(output.snrDb, heldOutDb);
        if (output.snrDb == accuracy.worstSnrDb()) point.snrError = output.snrError;
    }
    point.snrDb = accuracy.worstSnrDb();
    const auto ofVerdict = double(corpus.evaluation().size());
    const Ruling ruling =
        ruleOn(accuracy, goal, floor, {ofVerdict, std::sqrt(1 + ofVerdict / double(accuracy.samples - seen))});
    point.meetsGoal = ruling.isMet();
    point.missingDb = ruling.missingDb;
    if (!isOnCalibration) point.doubts = {note(kSteeredByEvaluation)};
    if (onMeasured) onMeasured(point, std::move(variant));
}

}  // namespace equant
