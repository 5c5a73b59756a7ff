#include "core/search/sensitivity.h"

#include "core/analysis/accuracy.h"
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/quant/lowering.h"
#include "core/run/activation_cache.h"
#include "core/runtime/work.h"

#include <cmath>

namespace equant {
namespace {

/// In multiply-accumulates.
constexpr double kRankingWork = 1.5e12;
constexpr double kFewestRankingSamples = 2;
constexpr double kMostRankingSamples = 128;
/// With fewer probabilities than this, only the few near a decision would show any error.
constexpr size_t kEnoughProbabilities = 16384;
/// For each worker, between two advances of the cache.
constexpr size_t kQuantizersPerStop = 3;

/// An input that only describes the sample, such as a photo's size.
constexpr size_t kSmallBytes = 1024;

struct PlacedEffect {
    Effect effect;
    size_t position = 0;  ///< of the first node that it touches
};

std::vector<PlacedEffect> quantizersOf(const Graph& graph, const Plan& plan) {
    std::vector<PlacedEffect> found;
    NameSet seen;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const NodePlan* planned = plan.active(node.name);
        const auto isHere = [&](const BranchPlan& branch) { return branch.active && branch.node == node.name; };
        if ((planned != nullptr && planned->weights) || std::ranges::any_of(plan.branches, isHere) ||
            (plan.tables.contains(node.name) && plan.tables.at(node.name).active))
            found.push_back({{{node.name}}, position});
        for (const std::string& tensor : planned != nullptr ? planned->tensorsOf(node) : Names()) {
            if (plan.quantizer(tensor) && seen.insert(plan.groupIds.at(tensor)).second)
                found.push_back({{{node.name, plan.groupIds.at(tensor)}}, position});
        }
    }
    return found;
}

/// The plan for `part` in which nothing but `source` is quantized.
Plan planWithOnly(const Sensitivity& source, const Graph& part, const Plan& plan) {
    Plan alone = plan.restrictedTo(part);
    const auto isSource = [&](const std::string& node) { return source.tensor.empty() && node == source.node; };
    for (auto& [id, group] : alone.groups) {
        if (id != source.tensor) group.scheme.precision = Precision::Float;
    }
    std::erase_if(alone.tables, [&](const auto& table) { return !isSource(table.first); });
    std::erase_if(alone.branches, [&](const BranchPlan& branch) { return !isSource(branch.node); });
    for (auto& [name, planned] : alone.nodes) {
        if (isSource(name)) continue;
        planned.weights.reset();
        planned.biasShift.clear();
    }
    return alone;
}

Names watchedTensors(const Graph& graph, const Feed& outputs, size_t samples) {
    const GraphIndex index(graph);
    Names watched;
    for (const auto& [name, tensor] : outputs) {
        const Node* last = index.producer(name);
        if (last == nullptr) continue;
        if (!graph.info(name).isTensor && last->inputs.size() == 1) last = index.producer(last->input(0));
        if (last == nullptr) continue;
        while (last->is({"Reshape", "Squeeze", "Flatten", "Identity"}) && index.producer(last->input(0)) != nullptr)
            last = index.producer(last->input(0));
        const bool takesLogits = last->is({"Softmax", "Sigmoid"}) && tensor.size() * samples < kEnoughProbabilities;
        watched.push_back(takesLogits ? last->input(0) : name);
    }
    return watched;
}

/// The tensors that nodes before `position` produce, and that are watched or that later nodes read.
Names frontAt(const Graph& graph, size_t position, const Names& watched) {
    NameSet ahead(watched.begin(), watched.end());
    for (const Node& node : std::span(graph.nodes).subspan(position)) {
        for (std::string& name : node.reads()) ahead.insert(std::move(name));
    }
    Names front;
    for (const Node& node : std::span(graph.nodes).first(position)) {
        std::ranges::copy_if(node.outputs, std::back_inserter(front), [&](const std::string& name) {
            return ahead.contains(name) && graph.info(name).isTensor;
        });
    }
    return front;
}

class EffectMeter {
public:
    EffectMeter(const Graph& graph, const Plan& plan, const Target& target, Names watched, const Samples& samples,
                const Examiner* examiner, const Context& context)
        : m_graph(graph),
          m_plan(plan),
          m_target(target),
          m_watched(std::move(watched)),
          m_comparer(graph, m_watched),
          m_samples(samples),
          m_examiner(examiner),
          m_smallInputs(samples.batchCount()),
          m_cache(samples, context),
          m_expected(samples.batchCount(), context.memoryBudget / 4) {
        const Session model(graph.extract(m_watched), Execution::Tapped, context.backend);
        samples.forEachBatch(context.quiet(), [&](const Batch& batch, size_t index, size_t) {
            m_expected.put(index, model.run(batch.feed, context.stop));

            m_smallInputs[index] = batch.feed;
            std::erase_if(m_smallInputs[index],
                          [](const auto& input) { return input.second.byteSize() > kSmallBytes; });
        });
    }

    void measure(std::span<PlacedEffect> effects, const Context& context) {
        m_cache.advance(m_graph, frontAt(m_graph, effects[0].position, m_watched));
        const Graph rest = m_graph.extract(m_watched, m_cache.held());
        context.forEach(effects.size(), [&](size_t i, size_t) { measure(effects[i].effect, rest, context); });
    }

private:
    void measure(Effect& effect, const Graph& rest, const Context& context) const {
        const Session model(lower(rest, planWithOnly(effect.source, rest, m_plan), m_target),
                            executionFor(m_target, Execution::Tapped), context.backend);
        std::vector<Deviation> deviations(m_watched.size());
        for (size_t batch = 0; batch < m_cache.batchCount(); ++batch) {
            const Case one{
                m_samples,
                batch,
                m_smallInputs[batch],
                {m_expected.get(batch, m_watched), model.run(m_cache.get(batch, rest.inputNames()), context.stop)}};
            if (m_examiner != nullptr) {
                const auto [error, signal] = m_examiner->noiseIn(one).value();
                deviations.resize(1);
                deviations[0].merge({signal, error, signal, 1});
                continue;
            }
            const std::vector<Difference> differences = m_comparer.compare(one.results[0], one.results[1]);
            for (size_t i = 0; i < m_watched.size(); ++i)
                deviations[i].merge(differences[i].amounts, m_cache.weight(batch));
        }
        const Deviation worst = std::ranges::min(deviations, {}, &Deviation::rankingDb);
        effect.source.snrDb = worst.snrDb();
        for (const Deviation& deviation : deviations) effect.noise.push_back(std::pow(10, -deviation.rankingDb() / 10));
    }

    const Graph& m_graph;
    const Plan& m_plan;
    const Target& m_target;
    Names m_watched;
    Comparer m_comparer;
    const Samples& m_samples;
    const Examiner* m_examiner;
    std::vector<Feed> m_smallInputs;
    ActivationCache m_cache;
    FeedStore m_expected;
};

bool hasOwnNoise(const Examiner& examiner, const Graph& graph, const Samples& samples, const Context& context) {
    if (samples.batchSize() > 1) return false;
    const Session model(graph, Execution::Tapped, context.backend);
    // The model has to find something, or there is nothing to weigh.
    for (size_t i = 0; i < samples.size(); ++i) {
        const Feed feed = samples.load(i);
        const Feed results = model.run(feed, context.stop);
        const auto noise = examiner.noiseIn({samples, i, feed, {results, results}});
        if (!noise || noise->signal > 0) return noise.has_value();
    }
    return false;
}

void measurePlaced(std::span<PlacedEffect> effects, const Graph& graph, const Plan& plan, const Target& target,
                   const Samples& samples, std::optional<double> seconds, const Examiner* examiner,
                   const Context& context) {
    const Batch first = samples.batch(0);
    const Session model(graph.extract(amountsToJudge(graph)), Execution::Tapped, context.backend);
    const Stopwatch clock;
    const Feed outputs = model.run(first.feed, context.stop);
    const double secondsOfRun = clock.seconds();
    // On average, half of the graph lies behind a quantizer.
    const double runs = double(effects.size()) / 2;
    double batches = kRankingWork / runs / workOf(graph, first.feed, context.stop);
    if (seconds) batches = std::min(batches, *seconds / 2 * double(context.workers()) / runs / secondsOfRun);
    const Samples used = samples.first(
        size_t(std::clamp(batches * double(first.samples.size()), kFewestRankingSamples, kMostRankingSamples)));

    if (examiner != nullptr && !hasOwnNoise(*examiner, graph, used, context)) examiner = nullptr;
    Names watched = examiner != nullptr ? graph.outputNames() : watchedTensors(graph, outputs, used.batchCount());
    if (watched.empty()) return;
    EffectMeter meter(graph, plan, target, std::move(watched), used, examiner, context);
    const size_t stride = kQuantizersPerStop * context.workers();
    const auto done = [&](size_t count) { return 1 - std::pow(1 - double(count) / double(effects.size()), 2); };
    for (size_t start = 0; start < effects.size(); start += stride) {
        const size_t count = std::min(stride, effects.size() - start);
        meter.measure(effects.subspan(start, count),
                      context.part(done(start), done(start + count)).at(effects[start].effect.source.node));
    }
}

}  // namespace

std::vector<Effect> measureEffects(const Graph& graph, const Plan& plan, const Target& target, const Samples& samples,
                                   std::optional<double> seconds, const Context& context, const Examiner* examiner) {
    std::vector<PlacedEffect> placed = quantizersOf(graph, plan);
    if (placed.empty()) return {};
    runWithin(seconds, context, [&](const Context& limited) {
        measurePlaced(placed, graph, plan, target, samples, seconds, examiner, limited);
    });
    std::vector<Effect> effects;
    effects.reserve(placed.size());
    for (PlacedEffect& entry : placed) effects.push_back(std::move(entry.effect));
    return effects;
}

std::vector<Sensitivity> rankedBySensitivity(const std::vector<Effect>& effects) {
    std::vector<Effect> measured;
    std::ranges::copy_if(effects, std::back_inserter(measured),
                         [](const Effect& effect) { return !effect.noise.empty(); });
    std::ranges::stable_sort(measured, std::greater(), &Effect::worstNoise);
    std::vector<Sensitivity> ranked;
    for (const Effect& effect : measured) ranked.push_back(effect.source);
    return ranked;
}

}  // namespace equant
