#include "core/analysis/foreign_layers.h"
#include <ranges>
#include "core/analysis/deviation.h"
#include "core/foreign/folding.h"
#include "core/graph/dataflow.h"
#include "core/graph/layer.h"
#include "core/quant/activations.h"

namespace equant {
namespace {

constexpr size_t kRescalingBatches = 4;
/// A difference is an equalization, and no damage, if a later tensor is this good again, and this much better.
constexpr double kRecoveredDb = 10;
constexpr double kRecoveryDb = 6;

/// A line for each channel, from the float model's tensor to the other's. A tool that equalizes changes those.
class Rescaling {
public:
    explicit Rescaling(int axis) : m_axis(axis) {}

    void observe(const Tensor& exact, const Tensor& got) {
        if (exact.size() != got.size() || exact.rank() < 2) return;
        m_plain.add(exact, got.reshaped(exact.shape()));
        const AxisView view = AxisView::of(exact.shape(), m_axis);
        m_sums.resize(std::max(m_sums.size(), view.channels));
        const std::span<const float> xs = exact.floats();
        const std::span<const float> ys = got.floats();
        for (size_t i = 0; i < xs.size(); ++i) m_sums[i / view.inner % view.channels].add(xs[i], ys[i]);
    }

    [[nodiscard]] double plainDb() const { return m_plain.rankingDb(); }

    void decide(double bestLaterDb) {
        Sums all;
        double left = 0;
        for (const Sums& sums : m_sums) {
            left += sums.residual();
            all = {all.count + 1,
                   0,
                   0,
                   all.xx + sums.spread(),
                   all.xy + sums.slope() * sums.spread(),
                   all.yy + sums.slope() * sums.slope() * sums.spread()};
        }
        // One factor for all channels is a wrong scale.
        const bool differsByChannel = all.yy - all.xy * all.xy / all.xx > left;
        const bool explains =
            4 * left < m_plain.noise && 10 * std::log10(all.yy / left) > bestLaterDb - 2 * kRecoveryDb;
        m_applies = bestLaterDb > std::max(kRecoveredDb, plainDb() + kRecoveryDb) && differsByChannel && explains;
    }

    [[nodiscard]] bool applies() const { return m_applies; }
    void drop() { m_applies = false; }

    [[nodiscard]] Tensor of(const Tensor& exact) const {
        if (!m_applies) return exact;
        const AxisView view = AxisView::of(exact.shape(), m_axis);
        std::vector<float> values = exact.toFloats();
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = m_sums[i / view.inner % view.channels % m_sums.size()].at(values[i]);
        return {exact.shape(), std::move(values)};
    }

private:
    struct Sums {
        double count = 0;
        double x = 0;
        double y = 0;
        double xx = 0;
        double xy = 0;
        double yy = 0;

        void add(double a, double b) { *this = {count + 1, x + a, y + b, xx + a * a, xy + a * b, yy + b * b}; }
        [[nodiscard]] double slope() const {
            return count * xx > 1.0001 * x * x ? (count * xy - x * y) / (count * xx - x * x) : 1;
        }
        [[nodiscard]] double spread() const { return xx - x * x / count; }
        [[nodiscard]] float at(float value) const { return float(slope() * (value - x / count) + y / count); }
        [[nodiscard]] double residual() const {
            const double s = slope();
            return yy - 2 * s * xy + s * s * xx - (y - s * x) * (y - s * x) / count;
        }
    };

    int m_axis;
    std::vector<Sums> m_sums;
    Deviation m_plain;
    bool m_applies = false;
};

struct ForeignProbe {
    LayerMatch match;
    std::vector<std::pair<std::string, std::string>> inputs;  ///< in the float model, and in the other
    std::string written;
    int axis = 1;
    Rescaling ofInput{axis};
    Rescaling ofResult{axis};
    Range useful;
    Range kept = Range::unbounded();  ///< by the result's quantizer, which may stand in for a ReLU
    std::optional<Session> alone;
    std::optional<Session> weightsOnly;
};

struct ForeignSums {
    Deviation alone;
    Deviation accumulated;
    Deviation weightsOnly;
    std::map<std::string, TensorStatistics> statistics;
};

class ForeignMeter {
public:
    ForeignMeter(const Graph& exact, const Graph& other, const Plan& plan, const std::vector<LayerMatch>& matches,
                 const Context& context)
        : m_exactGraph(exact), m_context(context) {
        const GraphIndex index(exact);
        Names ours;
        Names theirs;
        for (const LayerMatch& match : matches) {
            const Node& own = index.node(match.exact.node);
            ForeignProbe probe{match,
                               {{match.exact.input, match.other.input}},
                               asWritten(plan, match.other.result),
                               own.is("MatMul") ? -1 : 1};
            if (!Layer::of(exact, own)) probe.inputs.emplace_back(own.input(1), other.node(match.other.node).input(1));
            std::erase_if(probe.inputs, [&](const auto& names) {
                return exact.constant(names.first) != nullptr || other.constant(names.second) != nullptr;
            });
            probe.useful = usefulRange(exact, index, match.exact.result);
            if (probe.written != match.other.result) probe.kept = plan.group(match.other.result)->range;
            for (const auto& [first, second] : probe.inputs) {
                ours.push_back(first);
                theirs.push_back(asWritten(plan, second));
            }
            ours.push_back(match.exact.result);
            theirs.push_back(probe.written);
            m_inputsWritten.push_back(asWritten(plan, match.other.input));
            m_probes.push_back(std::move(probe));
        }
        for (const ValueInfo& output : exact.outputs) {
            if (output.type != DataType::Float || !other.isOutput(output.name)) continue;
            m_outputs.emplace_back(output.name, asWritten(plan, output.name));
            ours.push_back(output.name);
            theirs.push_back(m_outputs.back().second);
        }
        std::erase_if(ours, [&](const std::string& name) { return exact.isInput(name); });
        std::erase_if(theirs, [&](const std::string& name) { return other.isInput(name); });
        m_exact.emplace(exact.extract(ours), Execution::Tapped, context.backend);
        m_whole.emplace(withQuantizers(other, plan).extract(theirs), Execution::Literal, context.backend);
        context.quiet().forEach(m_probes.size(), [&](size_t i, size_t) { load(m_probes[i], other, plan); });
    }

    void findRescalings(const Samples& samples) {
        std::map<std::string, Deviation> ofOutputs;
        for (size_t batch = 0; batch < std::min(kRescalingBatches, samples.batchCount()); ++batch) {
            const auto [expected, got] = run(samples.batch(batch).feed);
            for (const auto& [name, written] : m_outputs) ofOutputs[name].add(expected.at(name), got.at(written));
            m_context.quiet().forEach(m_probes.size(), [&, &expected = expected, &got = got](size_t i, size_t) {
                ForeignProbe& probe = m_probes[i];
                if (expected.contains(probe.match.exact.input) && got.contains(m_inputsWritten[i]))
                    probe.ofInput.observe(expected.at(probe.match.exact.input), got.at(m_inputsWritten[i]));
                probe.ofResult.observe(expected.at(probe.match.exact.result), got.at(probe.written));
            });
        }
        std::map<std::string, double> plainDb;
        for (const auto& [name, deviation] : ofOutputs) plainDb[name] = deviation.rankingDb();
        for (const ForeignProbe& probe : m_probes) plainDb[probe.match.exact.result] = probe.ofResult.plainDb();
        // Of the tensors that follow from each; 0 if none does.
        std::map<std::string, double> bestLaterDb;
        for (const Node& node : m_exactGraph.nodes | std::views::reverse) {
            double best = 0;
            for (const std::string& name : node.is("Shape") ? Names() : node.outputs)
                best = std::max({best, plainDb[name], bestLaterDb[name]});
            for (const std::string& name : node.inputs) bestLaterDb[name] = std::max(bestLaterDb[name], best);
        }
        for (ForeignProbe& probe : m_probes) {
            probe.ofInput.decide(bestLaterDb[probe.match.exact.input]);
            probe.ofResult.decide(bestLaterDb[probe.match.exact.result]);
        }
    }

    /// An equalization changes the next layer too. Where that one is as it was, the layer before it is simply wrong.
    void dropUnansweredRescalings(const Samples& samples) {
        const auto [expected, got] = run(samples.batch(0).feed);
        const auto aloneDb = [&, &expected = expected, &got = got](const ForeignProbe& probe) {
            ForeignSums sums;
            add(probe, expected, got, sums);
            return sums.weightsOnly.snrDb();
        };
        NameSet unanswered;
        for (ForeignProbe& probe : m_probes) {
            if (!probe.ofInput.applies()) continue;
            ForeignProbe plain = probe;
            plain.ofInput.drop();
            plain.ofResult.drop();
            if (!(aloneDb(plain) > std::max(aloneDb(probe), kRecoveredDb))) continue;
            probe = std::move(plain);
            unanswered.insert(probe.match.exact.input);
        }
        for (const Node& node : m_exactGraph.nodes | std::views::reverse) {
            if (!isWeightedOp(node) && unanswered.contains(node.output()))
                unanswered.insert(node.inputs.begin(), node.inputs.end());
        }
        for (ForeignProbe& probe : m_probes) {
            if (unanswered.contains(probe.match.exact.result)) probe.ofResult.drop();
        }
    }

    ForeignLayers measure(const Samples& samples) const {
        std::vector sums(m_context.workers(), std::vector<ForeignSums>(m_probes.size()));
        samples.forEachBatch(m_context, [&](const Batch& batch, size_t, size_t worker) {
            const auto [expected, got] = run(batch.feed);
            for (size_t i = 0; i < m_probes.size(); ++i) add(m_probes[i], expected, got, sums[worker][i]);
        });
        ForeignLayers found;
        for (size_t i = 0; i < m_probes.size(); ++i) {
            ForeignSums total;
            for (const auto& part : sums) {
                total.alone.merge(part[i].alone);
                total.accumulated.merge(part[i].accumulated);
                total.weightsOnly.merge(part[i].weightsOnly);
                for (const auto& [name, seen] : part[i].statistics) {
                    total.statistics[name].channelAxis = seen.channelAxis;
                    total.statistics[name].merge(seen);
                }
            }
            const LayerMatch& match = m_probes[i].match;
            found.errors.push_back({match.exact.node, m_exactGraph.node(match.exact.node).op, match.other.result,
                                    total.alone.snrDb(), total.accumulated.snrDb()});
            found.weightsDb.push_back(total.weightsOnly.snrDb());
            for (auto& [name, seen] : total.statistics)
                found.statistics[name] = std::make_shared<const TensorStatistics>(std::move(seen));
        }
        return found;
    }

private:
    void load(ForeignProbe& probe, const Graph& other, const Plan& plan) const {
        std::vector<ValueInfo> given;
        for (const auto& [first, second] : probe.inputs) given.push_back({second, DataType::Float});
        Graph piece = other.extract({probe.match.other.result}, given);
        piece.values.clear();
        // The layer may read more than its twin does, and then cannot run alone.
        if (piece.inputs.size() != given.size()) return;
        probe.weightsOnly.emplace(piece, Execution::Literal, m_context.backend);
        probe.alone.emplace(withQuantizers(piece, plan).extract({probe.written}), Execution::Literal,
                            m_context.backend);
    }

    [[nodiscard]] std::pair<Feed, Feed> run(const Feed& feed) const {
        std::pair results(m_exact->run(feed, m_context.stop), m_whole->run(feed, m_context.stop));
        results.first.insert(feed.begin(), feed.end());
        results.second.insert(feed.begin(), feed.end());
        return results;
    }

    void add(const ForeignProbe& probe, const Feed& expected, const Feed& got, ForeignSums& sums) const {
        const Tensor wanted = probe.ofResult.of(expected.at(probe.match.exact.result));
        const auto compare = [&](Deviation& deviation, const Tensor& value, Range limits) {
            deviation.add(wanted, value.size() == wanted.size() ? value.reshaped(wanted.shape()) : value, 1, limits);
        };
        const auto observe = [&](const std::string& name, const Tensor& value) {
            sums.statistics[name].channelAxis = probe.axis;
            sums.statistics[name].add(value);
        };
        compare(sums.accumulated, got.at(probe.written), probe.useful);
        observe(probe.match.other.result, wanted);
        Feed feed;
        for (const auto& [first, second] : probe.inputs) {
            const Tensor value = feed.empty() ? probe.ofInput.of(expected.at(first)) : expected.at(first);
            const auto seen = got.contains(second) ? got.find(second) : got.lower_bound(second + "/equant");
            if (seen == got.end() || seen->second.size() != value.size()) return;
            feed[second] = value.reshaped(seen->second.shape());
            observe(second, value);
        }
        if (!probe.alone) return;
        compare(sums.alone, probe.alone->run(feed, m_context.stop).at(probe.written), probe.useful);
        compare(sums.weightsOnly, probe.weightsOnly->run(feed, m_context.stop).at(probe.match.other.result),
                probe.kept.clampedTo(probe.useful));
    }

    const Graph& m_exactGraph;
    const Context& m_context;
    std::vector<ForeignProbe> m_probes;
    Names m_inputsWritten;
    std::vector<std::pair<std::string, std::string>>
        m_outputs;  ///< as named in the float model, and as the other writes them
    std::optional<Session> m_exact;
    std::optional<Session> m_whole;
};

}  // namespace

ForeignLayers measureForeignLayers(const Graph& exact, const Graph& other, const Plan& plan,
                                   const std::vector<LayerMatch>& matches, const Samples& samples,
                                   const Context& context) {
    if (matches.empty()) return {};
    ForeignMeter meter(exact, other, plan, matches, context);
    meter.findRescalings(samples);
    meter.dropUnansweredRescalings(samples);
    return meter.measure(samples);
}

}  // namespace equant
