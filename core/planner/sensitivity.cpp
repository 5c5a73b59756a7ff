#include "core/planner/sensitivity.h"

#include "core/analysis/accuracy.h"
#include "core/base/text.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/run/activation_cache.h"
#include "core/runtime/work.h"

#include <cmath>

namespace equant {
namespace {

constexpr double kFewestRankingSamples = 2;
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

/// Quantizers that are measured in one run, and share its noise evenly.
using Bundle = std::vector<PlacedEffect*>;

std::vector<PlacedEffect> quantizersOf(const Graph& graph, const Plan& plan) {
    std::vector<PlacedEffect> found;
    NameSet seen;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const NodePlan* planned = plan.active(node.name);
        const auto isHere = [&](const BranchPlan& branch) { return branch.active && branch.node == node.name; };
        if ((planned != nullptr && planned->weights) || std::ranges::any_of(plan.branches, isHere) ||
            (plan.tables.contains(node.name) && plan.tables.at(node.name).active) || plan.stores(node.name))
            found.push_back({{{node.name}}, position});
        for (const std::string& tensor : planned != nullptr ? planned->tensorsOf(node) : Names()) {
            if (plan.quantizer(tensor) && seen.insert(plan.groupIds.at(tensor)).second)
                found.push_back({{{node.name, plan.groupIds.at(tensor)}}, position});
        }
    }
    return found;
}

/// The plan for `part` in which nothing but the bundle is quantized.
Plan planWithOnly(const Bundle& bundle, const Graph& part, const Plan& plan) {
    NameSet nodes;
    NameSet groups;
    for (const PlacedEffect* placed : bundle) {
        const Sensitivity& source = placed->effect.source;
        (source.tensor.empty() ? nodes : groups).insert(source.tensor.empty() ? source.node : source.tensor);
    }
    Plan alone = plan.restrictedTo(part);
    for (auto& [id, group] : alone.groups) {
        if (!groups.contains(id)) group.scheme.precision = Precision::Float;
    }
    std::erase_if(alone.tables, [&](const auto& entry) { return !nodes.contains(entry.first); });
    std::erase_if(alone.storing, [&](const auto& entry) { return !nodes.contains(entry.first); });
    std::erase_if(alone.branches, [&](const BranchPlan& branch) { return !nodes.contains(branch.node); });
    for (auto& [name, planned] : alone.nodes) {
        if (nodes.contains(name)) continue;
        planned.weights.reset();
        planned.biasShift.clear();
        planned.isDynamic = false;
    }
    return alone;
}

/// Neighbours of one kind, so many in each that there are about `count` bundles.
std::vector<Bundle> bundled(const Bundle& effects, size_t count) {
    const size_t size = (effects.size() + count - 1) / count;
    std::vector<Bundle> bundles;
    std::map<bool, size_t> open;
    for (PlacedEffect* placed : effects) {
        const bool isTensor = !placed->effect.source.tensor.empty();
        if (!open.contains(isTensor) || bundles[open[isTensor]].size() == size) {
            open[isTensor] = bundles.size();
            bundles.emplace_back();
        }
        bundles[open[isTensor]].push_back(placed);
    }
    return bundles;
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
          m_expected(samples.batchCount(), context.memoryBudget / 4) {
        const Session model(graph.extract(m_watched), Execution::Tapped, context.backend);
        samples.forEachBatch(context.quiet(), [&](const Batch& batch, size_t index, size_t) {
            m_expected.put(index, model.run(batch.feed, context.stop));

            m_smallInputs[index] = batch.feed;
            std::erase_if(m_smallInputs[index],
                          [](const auto& input) { return input.second.byteSize() > kSmallBytes; });
        });
    }

    /// They stand in the graph's order.
    void measure(std::span<const Bundle> bundles, const Context& context) {
        ActivationCache cache(m_samples, context);
        const size_t stride = kQuantizersPerStop * context.workers();
        const auto done = [&](size_t count) { return 1 - std::pow(1 - double(count) / double(bundles.size()), 2); };
        for (size_t start = 0; start < bundles.size(); start += stride) {
            const size_t count = std::min(stride, bundles.size() - start);
            const PlacedEffect& first = *bundles[start][0];
            cache.advance(m_graph, frontAt(m_graph, first.position, m_watched));
            const Graph rest = m_graph.extract(m_watched, cache.held());
            context.part(done(start), done(start + count))
                .at(first.effect.source.node)
                .forEach(count, [&](size_t i, size_t) { measure(bundles[start + i], rest, cache, context); });
        }
    }

private:
    void measure(const Bundle& bundle, const Graph& rest, const ActivationCache& cache, const Context& context) const {
        const Session model(lower(rest, planWithOnly(bundle, rest, m_plan), m_target),
                            executionFor(m_target, Execution::Tapped), context.backend);
        std::vector<Deviation> deviations(m_watched.size());
        for (size_t batch = 0; batch < cache.batchCount(); ++batch) {
            const Case one{
                m_samples,
                batch,
                m_smallInputs[batch],
                {m_expected.get(batch, m_watched), model.run(cache.get(batch, rest.inputNames()), context.stop)}};
            if (m_examiner != nullptr) {
                const auto [error, signal] = m_examiner->noiseIn(one).value();
                deviations.resize(1);
                deviations[0].merge({signal, error, signal, 1});
                continue;
            }
            const std::vector<Difference> differences = m_comparer.compare(one.results[0], one.results[1]);
            for (size_t i = 0; i < m_watched.size(); ++i)
                deviations[i].merge(differences[i].amounts, cache.weight(batch));
        }
        const Deviation worst = std::ranges::min(deviations, {}, &Deviation::rankingDb);
        double noise = 0;
        for (const Deviation& deviation : deviations) noise += std::pow(10, -deviation.rankingDb() / 10);
        for (PlacedEffect* placed : bundle) {
            placed->effect.noise = noise / double(bundle.size());
            placed->effect.source.snrDb = bundle.size() == 1 ? worst.snrDb() : kUnmeasured;
        }
    }

    const Graph& m_graph;
    const Plan& m_plan;
    const Target& m_target;
    Names m_watched;
    Comparer m_comparer;
    const Samples& m_samples;
    const Examiner* m_examiner;
    std::vector<Feed> m_smallInputs;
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

}  // namespace

std::vector<Effect> measureEffects(const Graph& graph, const Plan& plan, const Target& target, const Samples& samples,
                                   const RankingBudget& budget, const Context& context, const Examiner* examiner) {
    std::vector<PlacedEffect> placed = quantizersOf(graph, plan);
    if (placed.empty()) return {};
    const Batch first = samples.batch(0);
    // On average, half of the graph lies behind a quantizer.
    const double passes = double(std::min(placed.size(), budget.runs)) / 2;
    const double affordable =
        budget.work / passes / workOf(graph, first.feed, context.stop) * double(first.samples.size());
    const Samples used = samples.first(size_t(std::clamp(affordable, kFewestRankingSamples, budget.samples)));
    if (examiner != nullptr && !hasOwnNoise(*examiner, graph, used, context)) examiner = nullptr;
    const Feed outputs =
        Session(graph.extract(amountsToJudge(graph)), Execution::Tapped, context.backend).run(first.feed, context.stop);
    Names watched = examiner != nullptr ? graph.outputNames() : watchedTensors(graph, outputs, used.batchCount());
    if (watched.empty()) return {};
    EffectMeter meter(graph, plan, target, std::move(watched), used, examiner, context);

    Bundle all;
    for (PlacedEffect& one : placed) all.push_back(&one);
    if (all.size() > budget.runs) {
        // Noise is mostly the work of a few, so half of the runs go to the members of the loudest bundles.
        meter.measure(bundled(all, budget.runs / 2), context.part(0, 0.5));
        std::ranges::stable_sort(all, std::greater(), [](const PlacedEffect* one) { return one->effect.noise; });
        all.resize(budget.runs / 2);
        std::ranges::sort(all);
    }
    meter.measure(bundled(all, all.size()), context.part(placed.size() > budget.runs ? 0.5 : 0, 1));
    std::vector<Effect> effects;
    effects.reserve(placed.size());
    for (PlacedEffect& entry : placed) effects.push_back(std::move(entry.effect));
    return effects;
}

std::vector<Sensitivity> rankedBySensitivity(std::vector<Effect> effects) {
    std::ranges::stable_sort(effects, std::greater(), &Effect::noise);
    std::vector<Sensitivity> ranked;
    ranked.reserve(effects.size());
    for (const Effect& effect : effects) ranked.push_back(effect.source);
    return ranked;
}

}  // namespace equant
