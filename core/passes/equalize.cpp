#include "core/passes/equalize.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/passes/scale_candidates.h"
#include "core/passes/scale_nodes.h"
#include "core/quant/activations.h"

#include <cmath>
#include <ranges>

namespace equant {
namespace {

constexpr Message kNoPairs{"no-pairs", "No two layers here are joined only by operators that a scale passes through."};
constexpr Message kBoundsSkipped{
    "bounds-skipped", "%1 pairs were left alone, because a ReLU6 lies between their layers.",
    "With bounds set to 'any', they are crossed exactly, at the price of a Min operator each."};
constexpr Message kBoundAdded{"bound-added", "Its ReLU6 now has a bound for each channel, which costs a Min operator."};
constexpr Message kScaleNodesAdded{"scale-nodes-added",
                                   "%1 Mul operators were added beside activations that no scale passes through."};

constexpr size_t kMostSearchSamples = 200;
constexpr size_t kFewestSearchSamples = 6;
/// Large layers give a steady loss on few samples, so the search takes as many as this much work pays for.
constexpr double kSearchMacs = 6e8;
/// A transformer's only pair is often in its head, which is not worth several passes through all that lies before it.
constexpr double kLeastPairedShare = 0.02;
/// An operator more must buy this much on top of the threshold.
constexpr double kPriceOfAnOperator = 0.75;

/// Frozen and dead channels keep the scale 1.
std::vector<float> permitted(std::vector<float> scales, const ChannelGroup& group, std::span<const float> first,
                             std::span<const float> last) {
    for (size_t c = 0; c < scales.size(); ++c) {
        if (group.frozen[c] || first[c] == 0 || last[c] == 0 || !std::isnormal(scales[c])) scales[c] = 1;
    }
    return scales;
}

bool changesNothing(std::span<const float> scales) { return Range::of(scales).max <= 1.001F * Range::of(scales).min; }

class Ledger {
public:
    void apply(Graph& graph, const ChannelGroup& group, std::span<const float> scales) {
        m_result.report.merge(group.applyScales(graph, scales));
        std::vector<float>& total = m_scales[group.info.id];
        total.resize(scales.size(), 1);
        std::ranges::transform(total, scales, total.begin(), std::multiplies());
    }

    /// One number for each pair, which makes its layers' largest weights equal.
    void normalizeLayers(Graph& graph, BoundCrossing bounds, Statistics* statistics) {
        for (const ChannelGroup& group : findChannelGroups(graph)) {
            if (contains(group.frozen, true) || (bounds == BoundCrossing::Never && !group.bounds(graph).empty()))
                continue;
            const float scale = std::sqrt(std::ranges::max(group.consumerRanges(graph)) /
                                          std::ranges::max(group.producerRanges(graph)));
            if (!std::isnormal(scale)) continue;
            const std::vector scales(group.size(), scale);
            apply(graph, group, scales);
            if (statistics != nullptr) rescaleStatistics(*statistics, group, scales);
        }
    }

    Equalization& result() { return m_result; }

    Equalization finish(Graph& graph) {
        graph.prune();
        for (ChannelGroup& group : findChannelGroups(graph)) {
            group.info.scales = m_scales[group.info.id];
            m_result.pairs.push_back(std::move(group.info));
        }
        if (m_result.pairs.empty()) m_result.report.notes.push_back(note(kNoPairs));
        return std::move(m_result);
    }

private:
    Equalization m_result;
    std::map<std::string, std::vector<float>> m_scales;
};

size_t searchSampleCount(const Graph& graph, const EqualizeOptions& options) {
    if (options.samples > 0) return options.samples;
    double macs = 0;
    for (const Node& node : graph.nodes) {
        // Where shapes are dynamic, assume a small feature map.
        const auto layer = Layer::of(graph, node);
        const uint64_t known = countMacs(graph, node);
        macs += double(known == 0 && layer ? graph.constants.at(layer->weight).size() * 256 : known);
    }
    return std::clamp(size_t(kSearchMacs / std::max(macs, 1.0)), kFewestSearchSamples, kMostSearchSamples);
}

class Search {
public:
    Search(Graph& graph, const EqualizeOptions& options, SearchInputs inputs)
        : m_graph(graph),
          m_options(options),
          m_inputs(std::move(inputs)),
          m_statistics(m_inputs.statistics),
          m_bounds(options.bounds.value_or(isPerTensor() ? BoundCrossing::Any : BoundCrossing::Fused)) {}

    Equalization run(const Context& context) {
        if (m_options.addScales && m_inputs.setting.target.runsInOnnxRuntime)
            m_scaleNodes = addScaleNodes(m_graph, place(), m_statistics, m_inputs.wasSmoothed);
        if (findChannelGroups(m_graph).empty() || (m_inputs.wasSmoothed && pairedShare() < kLeastPairedShare)) {
            removeIdleScaleNodes(m_graph, m_scaleNodes);
            return m_ledger.finish(m_graph);
        }
        m_plan = place();
        Names watched = sourcesOf(m_plan);
        for (const ChannelGroup& group : findChannelGroups(m_graph)) {
            for (const std::string& producer : group.info.producers) watched.push_back(resultOf(producer));
        }
        collectMissing(m_statistics, m_graph, watched, m_inputs.samples, context.part(0, 0.05));
        clampToUsefulRanges();
        if (m_options.layerNorm) m_ledger.normalizeLayers(m_graph, m_bounds, &m_statistics);
        for (size_t round = 0; round < m_options.rounds; ++round)
            runRound(round, context.part(0.05, 1).nth(round, m_options.rounds));
        removeIdleScaleNodes(m_graph, m_scaleNodes);
        std::vector<Diagnostic>& notes = m_ledger.result().report.notes;
        const auto kept = std::ranges::count_if(
            m_scaleNodes, [&](const std::string& name) { return m_graph.findNode(name) != nullptr; });
        if (kept > 0) notes.push_back(note(kScaleNodesAdded, kept));
        for (const std::string& node : m_unfused) notes.push_back(note(kBoundAdded).at(node));
        return m_ledger.finish(m_graph);
    }

private:
    [[nodiscard]] bool isPerTensor() const {
        return m_inputs.setting.placement.granularity.value_or(m_inputs.setting.target.granularity) ==
               Granularity::Tensor;
    }

    /// Of all layers' weights.
    [[nodiscard]] double pairedShare() const {
        NameSet paired;
        for (const ChannelGroup& group : findChannelGroups(m_graph))
            std::ranges::copy(group.nodes(), std::inserter(paired, paired.end()));
        double part = 0;
        double whole = 1;
        for (const Node& node : m_graph.nodes) {
            const double size = Layer::of(m_graph, node) ? double(m_graph.constants.at(node.input(1)).size()) : 0;
            part += paired.contains(node.name) ? size : 0;
            whole += size;
        }
        return part / whole;
    }

    [[nodiscard]] Plan place() const {
        return placeQuantizers(m_graph, m_inputs.setting.target, m_inputs.setting.placement);
    }

    [[nodiscard]] std::string resultOf(const std::string& node) const {
        const NodePlan* planned = m_plan.node(node);
        return planned != nullptr && !planned->outputs.empty() ? planned->outputs[0] : m_graph.node(node).output();
    }

    /// Values that saturate what reads them take up no room, since calibration clips them.
    void clampToUsefulRanges() {
        const GraphIndex index(m_graph);
        for (const std::string& tensor : sourcesOf(m_plan)) {
            const Range useful = usefulRange(m_graph, index, tensor);
            if (m_statistics.at(tensor)->range.clampedTo(useful) == m_statistics.at(tensor)->range) continue;
            TensorStatistics clamped = *m_statistics.at(tensor);
            clamped.range = clamped.range.clampedTo(useful);
            for (ChannelStatistics& channel : clamped.channels) channel.range = channel.range.clampedTo(useful);
            m_statistics[tensor] = std::make_shared<const TensorStatistics>(std::move(clamped));
        }
    }

    [[nodiscard]] bool isDue(const ChannelGroup& group) const {
        const Names nodes = group.nodes();
        const auto isNamed = [&](const std::string& name) {
            return contains(nodes, name) || group.maps.contains(name);
        };
        if (!m_inputs.only.empty() && std::ranges::none_of(m_inputs.only, isNamed)) return false;
        if (m_bounds == BoundCrossing::Never && !group.bounds(m_graph).empty()) return false;
        const auto searched = m_searchedAt.find(group.info.id);
        return searched == m_searchedAt.end() || std::ranges::any_of(nodes, [&](const std::string& node) {
                   return m_changedAt.contains(node) && m_changedAt.at(node) >= searched->second;
               });
    }

    void runRound(size_t round, const Context& context) {
        const std::vector<ChannelGroup> groups = findChannelGroups(m_graph);
        if (std::ranges::none_of(groups, [&](const ChannelGroup& group) { return isDue(group); })) return;
        std::multiset<std::string> pending;
        std::vector<Names> inputs;
        for (const ChannelGroup& group : groups) {
            inputs.push_back(cutOut(m_graph, group).inputNames());
            pending.insert(inputs.back().begin(), inputs.back().end());
        }
        ActivationCache cache(m_inputs.samples.first(searchSampleCount(m_graph, m_options)), context);
        for (size_t i = 0; i < groups.size(); ++i) {
            for (const std::string& name : inputs[i]) pending.erase(pending.find(name));
            if (!isDue(groups[i])) continue;
            const Context here = context.nth(i, groups.size()).at(groups[i].info.producers.front());
            cache.advance(m_graph, inputs[i], {pending.begin(), pending.end()});
            searchPair(groups[i], round, cache, here);
        }
    }

    /// Calls `visit(statistics, channel map)` for the given tensors, where they have the group's channels.
    void forEachObserved(const ChannelGroup& group, const Names& tensors, const auto& visit) const {
        for (const std::string& tensor : tensors) {
            if (!group.maps.contains(tensor) || !m_statistics.contains(tensor)) continue;
            const ChannelMap& map = group.maps.at(tensor);
            const TensorStatistics& seen = *m_statistics.at(tensor);
            if (seen.channels.size() == map.channels.size() && (seen.channelAxis + map.rank) % map.rank == map.axis)
                visit(seen, map);
        }
    }

    [[nodiscard]] std::vector<float> meanPeaks(const ChannelGroup& group) const {
        Names results;
        for (const std::string& producer : group.info.producers) results.push_back(resultOf(producer));
        std::vector<float> peaks(group.size());
        forEachObserved(group, results, [&](const TensorStatistics& seen, const ChannelMap& map) {
            for (size_t i = 0; i < map.channels.size(); ++i) {
                peaks[map.channels[i]] =
                    std::max(peaks[map.channels[i]], float(seen.channels[i].peaks / double(seen.samples)));
            }
        });
        return peaks;
    }

    /// How far each channel is likely to reach in the quantized tensors, as a share of each tensor's width.
    [[nodiscard]] std::vector<Range> channelReach(const ChannelGroup& group) const {
        std::vector<Range> reach(group.size(), {0, 0});
        forEachObserved(group, sourcesOf(m_plan), [&](const TensorStatistics& seen, const ChannelMap& map) {
            const Range whole = seen.range.withZero();
            for (size_t i = 0; i < map.channels.size() && whole.min < whole.max; ++i) {
                Range own = seen.likelyReach(i).scaled(1 / (whole.max - whole.min));
                if (m_inputs.setting.target.activations.symmetric) own = Range{-1, 1}.scaled(own.magnitude());
                reach[map.channels[i]] = reach[map.channels[i]].united(own);
            }
        });
        return reach;
    }

    /// Scales with which no channel's values pass the lowest bound, so that the quantizer's clamp is bound enough.
    [[nodiscard]] std::vector<float> underOneBound(std::vector<float> scales, const ChannelGroup& group,
                                                   std::span<const float> bounds) const {
        const float common = std::ranges::min(bounds);
        float lowest = Range().min;
        for (size_t c = 0; c < scales.size(); ++c) lowest = std::min(lowest, scales[c] * bounds[c]);
        for (float& scale : scales) scale *= common / lowest;
        forEachObserved(group, sourcesOf(m_plan), [&](const TensorStatistics& seen, const ChannelMap& map) {
            for (size_t i = 0; i < map.channels.size(); ++i) {
                const size_t c = map.channels[i];
                const float reach = std::min(seen.likelyReach(i).max, bounds[c]);
                if (reach > 0 && std::isfinite(bounds[c])) scales[c] = std::min(scales[c], common / reach);
            }
        });
        return scales;
    }

    [[nodiscard]] std::vector<ScaleCandidate> candidatesFor(const ChannelGroup& group, bool keepsBoundFused) const {
        const std::vector<float> first = group.producerRanges(m_graph);
        const std::vector<float> last = group.consumerRanges(m_graph);
        std::vector<ScaleCandidate> candidates =
            standardCandidates(first, last, meanPeaks(group), m_options.channelRatio);
        std::vector<float> room = evenScales(channelReach(group), last, group.frozen);
        for (size_t c = 0; c < room.size() && isPerTensor(); ++c)
            room[c] = std::min(room[c], std::ranges::max(first) / first[c]);
        candidates.push_back({"even", room});
        for (float& scale : room) scale = std::sqrt(scale);
        candidates.push_back({"half", room});
        for (ScaleCandidate& candidate : candidates) {
            candidate.scales = permitted(std::move(candidate.scales), group, first, last);
            if (keepsBoundFused)
                candidate.scales = permitted(underOneBound(std::move(candidate.scales), group, group.bounds(m_graph)),
                                             group, first, last);
        }
        return candidates;
    }

    void searchPair(const ChannelGroup& group, size_t round, ActivationCache& cache, const Context& context) {
        const bool isBounded = !group.bounds(m_graph).empty();
        const bool isUnfused = m_unfused.contains(group.info.producers.front());
        std::vector<ScaleCandidate> candidates = candidatesFor(group, isBounded && !isUnfused);
        const size_t free = candidates.size();
        if (isBounded && !isUnfused && m_bounds == BoundCrossing::Any) {
            for (ScaleCandidate& candidate : candidatesFor(group, false)) {
                if (isOneOf(candidate.name, {"dfq", "ssd1", "ssd3"}))
                    candidates.push_back({candidate.name + "+min", std::move(candidate.scales)});
            }
        }
        std::vector<std::vector<float>> trials{std::vector<float>(group.size(), 1)};
        std::vector<size_t> slots;
        for (const ScaleCandidate& candidate : candidates) {
            slots.push_back(
                changesNothing(candidate.scales) ? 0 : std::ranges::find(trials, candidate.scales) - trials.begin());
            if (slots.back() == trials.size()) trials.push_back(candidate.scales);
        }
        const Graph part = cutOut(m_graph, group);
        const std::vector<double> losses = PairLoss(part, group, m_plan, m_statistics, m_inputs.setting, cache, context)
                                               .measure(trials, m_options.lossThreshold, outputWeights(group));

        const Names nodes = group.nodes();
        const bool addsMul = std::ranges::any_of(m_scaleNodes, [&](const std::string& name) {
            return contains(nodes, name) && !m_changedAt.contains(name);
        });
        const double threshold = m_options.lossThreshold * (addsMul ? kPriceOfAnOperator : 1) * losses[0];
        const auto priced = [&](size_t i) { return losses[slots[i]] / (i < free ? 1 : kPriceOfAnOperator); };
        const size_t best = std::ranges::min(std::views::iota(size_t(0), candidates.size()), {}, priced);
        const bool accepted = slots[best] != 0 && priced(best) < threshold;
        announce({round, group.info.id, "standing", losses[0], threshold, !accepted});
        for (size_t i = 0; i < candidates.size(); ++i)
            announce({round, group.info.id, candidates[i].name, losses[slots[i]], threshold, accepted && i == best});
        m_searchedAt[group.info.id] = ++m_clock;
        if (!accepted) return;
        if (best >= free) m_unfused.insert(group.info.producers.front());
        accept(group, candidates[best].scales, cache);
    }

    [[nodiscard]] ChannelWeights outputWeights(const ChannelGroup& group) const {
        ChannelWeights weights;
        if (group.info.consumers.size() > 1) return weights;
        const Node& consumer = m_graph.node(group.info.consumers[0]);
        std::vector<float> importance = importanceBehind(m_graph, consumer);
        if (!importance.empty()) weights[consumer.output()] = std::move(importance);
        return weights;
    }

    void announce(const PairTrial& trial) {
        m_ledger.result().trials.push_back(trial);
        if (m_inputs.onTrial) m_inputs.onTrial(trial);
    }

    void accept(const ChannelGroup& group, const std::vector<float>& scales, ActivationCache& cache) {
        m_ledger.apply(m_graph, group, scales);
        rescaleStatistics(m_statistics, group, scales);
        for (const auto& entry : group.maps) {
            cache.update(entry.first, [&](const Tensor& values) {
                return scaledAlong(values, entry.second.axis, entry.second.spread(scales));
            });
        }
        for (const std::string& node : group.nodes()) m_changedAt[node] = m_clock;
    }

    Graph& m_graph;
    const EqualizeOptions& m_options;
    SearchInputs m_inputs;
    Statistics& m_statistics;
    BoundCrossing m_bounds;
    Plan m_plan;
    Ledger m_ledger;
    Names m_scaleNodes;
    NameSet m_unfused;  ///< the first producers of the pairs whose bound needs its own operator
    size_t m_clock = 0;
    std::map<std::string, size_t> m_searchedAt;
    std::map<std::string, size_t> m_changedAt;
};

}  // namespace

Equalization equalizeWithoutData(Graph& graph, const EqualizeOptions& options) {
    const BoundCrossing bounds = options.bounds == BoundCrossing::Any ? BoundCrossing::Any : BoundCrossing::Never;
    Ledger ledger;
    NameSet skipped;
    if (options.layerNorm) ledger.normalizeLayers(graph, bounds, nullptr);
    for (size_t round = 0; round < options.rounds; ++round) {
        for (const ChannelGroup& group : findChannelGroups(graph)) {
            const auto isLayer = [&](const std::string& name) { return isWeightedOp(graph.node(name)); };
            if (!std::ranges::all_of(group.info.producers, isLayer) ||
                !std::ranges::all_of(group.info.consumers, isLayer))
                continue;
            if (bounds == BoundCrossing::Never && !group.bounds(graph).empty()) {
                skipped.insert(group.info.id);
                continue;
            }
            const std::vector<float> first = group.producerRanges(graph);
            const std::vector<float> last = group.consumerRanges(graph);
            ledger.apply(graph, group, permitted(dfqScales(first, last), group, first, last));
        }
    }
    if (!skipped.empty()) ledger.result().report.notes.push_back(note(kBoundsSkipped, skipped.size()));
    return ledger.finish(graph);
}

Equalization equalizeBySearch(Graph& graph, const EqualizeOptions& options, SearchInputs inputs,
                              const Context& context) {
    return Search(graph, options, std::move(inputs)).run(context);
}

}  // namespace equant
