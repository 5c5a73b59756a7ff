#include "core/passes/pair_loss.h"

#include "core/base/simd.h"
#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"

#include <cmath>

namespace equant {
namespace {

/// Small samples are stacked up to this size, since a run of a tiny pair is mostly overhead.
constexpr size_t kStackBytes = 96 << 10;
/// After a fifth of the samples, a candidate this far above the threshold has lost.
constexpr double kHopeless = 1.1;

struct ErrorSums {
    std::vector<double> sums;  ///< for each channel
    std::vector<double> squares;
    double count = 0;  ///< values in each channel
};

EQUANT_VECTORIZED void addErrors(const float* expected, const float* got, const AxisView& view, double* sums,
                                 double* squares) {
    for (size_t block = 0; block < view.outer && view.inner == 1; ++block) {
#pragma omp simd
        for (size_t c = 0; c < view.channels; ++c) {
            const float error = got[block * view.channels + c] - expected[block * view.channels + c];
            sums[c] += error;
            squares[c] += error * error;
        }
    }
    for (size_t run = 0; run < view.outer * view.channels && view.inner > 1; ++run) {
        float sum = 0;
        float square = 0;
#pragma omp simd reduction(+ : sum, square)
        for (size_t i = run * view.inner; i < (run + 1) * view.inner; ++i) {
            sum += got[i] - expected[i];
            square += (got[i] - expected[i]) * (got[i] - expected[i]);
        }
        sums[run % view.channels] += sum;
        squares[run % view.channels] += square;
    }
}

/// For each output of a trial.
using TrialErrors = std::map<std::string, ErrorSums>;

double lossOf(const std::vector<TrialErrors>& byWorker, bool centred, const ChannelWeights& weights) {
    TrialErrors total;
    for (const TrialErrors& errors : byWorker) {
        for (const auto& [name, part] : errors) {
            ErrorSums& all = total[name];
            all.sums.resize(part.sums.size());
            all.squares.resize(part.sums.size());
            std::ranges::transform(all.sums, part.sums, all.sums.begin(), std::plus());
            std::ranges::transform(all.squares, part.squares, all.squares.begin(), std::plus());
            all.count += part.count;
        }
    }
    double squares = 0;
    double count = 0;
    for (const auto& [name, all] : total) {
        const bool removesMean = centred && all.count >= 8;
        const auto weighted = weights.find(name);
        for (size_t c = 0; c < all.sums.size(); ++c) {
            const double weight = weighted == weights.end() ? 1 : std::pow(weighted->second.at(c), 2);
            squares += weight * (all.squares[c] - (removesMean ? all.sums[c] * all.sums[c] / all.count : 0));
        }
        count += all.count * double(all.sums.size());
    }
    return std::isfinite(squares) ? std::max(squares, 0.0) / std::max(count, 1.0) : std::numeric_limits<double>::max();
}

/// Whether the first axis of every input only counts samples.
bool treatsSamplesAlike(const Graph& part) {
    return part.inputs.size() == 1 && std::ranges::all_of(part.nodes, [](const Node& node) {
               return node.is({"Conv", "ConvTranspose", "Gemm", "Relu", "LeakyRelu", "Clip", "MaxPool", "AveragePool",
                               "GlobalAveragePool"}) ||
                      (node.is("Flatten") && node.integer("axis", 1) == 1);
           });
}

/// The cached inputs of the batches from `first` up to `last`, stacked where their shapes allow.
std::vector<Feed> feedsBetween(const ActivationCache& cache, const Graph& part, size_t first, size_t last) {
    std::vector<Feed> feeds;
    for (size_t batch = first; batch < last; ++batch) feeds.push_back(cache.get(batch, part.inputNames()));
    if (feeds.size() < 2) return feeds;
    std::vector<Tensor> rows;
    for (const Feed& feed : feeds) rows.push_back(feed.begin()->second);
    if (!std::ranges::all_of(rows, [&](const Tensor& row) { return row.shape() == rows[0].shape(); })) return feeds;
    return {{{part.inputs[0].name, Tensor::concatenate(rows)}}};
}

}  // namespace

Graph cutOut(const Graph& graph, const ChannelGroup& group) {
    const Names members = group.nodes();
    NameSet produced;
    Names outputs;
    std::map<std::string, ValueInfo> given;
    for (const Node& node : graph.nodes) {
        if (!contains(members, node.name)) continue;
        for (const std::string& name : node.reads()) {
            if (!produced.contains(name) && graph.constant(name) == nullptr) given[name] = {name, DataType::Float};
        }
        produced.insert(node.outputs.begin(), node.outputs.end());
        if (contains(group.info.consumers, node.name)) outputs.push_back(node.output());
    }
    std::vector<ValueInfo> inputs;
    for (auto& [name, value] : given) {
        const ValueInfo known = graph.info(name);
        if (known.type != DataType::Undefined) value.type = known.type;
        if (known.shape) value.shape = Shape(known.shape->size(), kUnknownSize);
        inputs.push_back(value);
    }
    Graph part = graph.extract(outputs, inputs);
    for (const Node& node : graph.nodes) {
        // A producer whose channels no consumer reads still takes its scales.
        if (!contains(members, node.name) || part.findNode(node.name) != nullptr) continue;
        outputs.push_back(node.output());
        part = graph.extract(outputs, inputs);
    }
    return part;
}

void rescaleStatistics(Statistics& statistics, const ChannelGroup& group, std::span<const float> scales) {
    for (const auto& [tensor, map] : group.maps) {
        if (!statistics.contains(tensor)) continue;
        const TensorStatistics& old = *statistics.at(tensor);
        TensorStatistics scaled{
            .channelAxis = old.channelAxis, .valuesPerChannel = old.valuesPerChannel, .samples = old.samples};
        const std::vector<float> factors = map.spread(scales);
        if (old.channels.size() != factors.size() || (old.channelAxis + map.rank) % map.rank != map.axis) {
            scaled.range = old.range.scaled(std::ranges::max(factors));
        } else {
            for (size_t c = 0; c < factors.size(); ++c) {
                const ChannelStatistics& channel = old.channels[c];
                const double factor = factors[c];
                scaled.channels.push_back({channel.range.scaled(factors[c]), channel.sum * factor,
                                           channel.squares * factor * factor, channel.peaks * factor,
                                           channel.troughs * factor});
                scaled.range = scaled.range.united(scaled.channels.back().range);
            }
        }
        statistics[tensor] = std::make_shared<const TensorStatistics>(std::move(scaled));
    }
}

PairLoss::PairLoss(const Graph& part, const ChannelGroup& group, const Plan& plan, const Statistics& statistics,
                   const LossSetting& setting, const ActivationCache& cache, const Context& context)
    : m_part(part),
      m_group(group),
      m_plan(plan.restrictedTo(part)),
      m_setting(setting),
      m_cache(cache),
      m_context(context.quiet()) {
    for (const std::string& tensor : sourcesOf(m_plan)) {
        if (statistics.contains(tensor)) m_statistics.emplace(tensor, statistics.at(tensor));
    }
    for (const std::string& name : group.info.consumers) {
        if (m_plan.nodes.contains(name) && !contains(group.info.producers, name)) m_plan.nodes.at(name).outputs.clear();
    }
}

Graph PairLoss::quantized(std::span<const float> scales) const {
    Graph graph = m_part;
    m_group.applyScales(graph, scales);
    Statistics statistics = m_statistics;
    rescaleStatistics(statistics, m_group, scales);
    Plan plan = m_plan;
    for (auto& [id, group] : plan.groups) {
        if (group.chooser != Chooser::Calibrator) continue;
        Range range;
        for (const std::string& tensor : group.sources) {
            if (statistics.contains(tensor)) range = range.united(statistics.at(tensor)->range);
        }
        group.range = range;
    }
    for (const Node& node : graph.nodes) {
        const auto planned = plan.nodes.find(node.name);
        if (planned == plan.nodes.end() || !planned->second.weights) continue;
        planned->second.weights = weightQuantizerFor(graph, node, m_setting.target, m_setting.placement);
    }
    protectBiases(graph, plan);
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || !planned->weights || !planned->outputs.empty() || !node.is({"Conv", "ConvTranspose"}))
            continue;
        // This layer has no integer kernel, so dequantizing its weights once beats doing so in every run.
        graph.constants[node.input(1)] = planned->weights->fake(graph.constants.at(node.input(1)));
        plan.nodes.at(node.name).weights.reset();
    }
    // An output that is one of the group's own tensors has to be compared at its old scale.
    for (ValueInfo& output : graph.outputs) {
        if (!m_group.maps.contains(output.name)) continue;
        const ChannelMap& map = m_group.maps.at(output.name);
        graph.constants[output.name + "/trial_scales"] = perChannelTensor(map.spread(scales), map.rank, map.axis);
        graph.nodes.push_back({output.name + "/trial_unscale",
                               "Div",
                               {output.name, output.name + "/trial_scales"},
                               {output.name + "/trial"}});
        output = {output.name + "/trial"};
    }
    return lower(graph, plan, m_setting.target);
}

std::vector<double> PairLoss::measure(const std::vector<std::vector<float>>& trials, double threshold,
                                      const ChannelWeights& weights) const {
    std::vector<std::optional<Session>> sessions(trials.size() + 1);
    m_context.forEach(sessions.size(), [&](size_t i, size_t) {
        sessions[i] = i < trials.size() ? Session(quantized(trials[i]),
                                                  executionFor(m_setting.target, Execution::Tapped), m_context.backend)
                                        : Session(m_part, Execution::Tapped, m_context.backend);
    });
    const size_t batches = m_cache.batchCount();
    const size_t inputBytes =
        m_part.inputs.empty() ? kStackBytes : m_cache.get(0, m_part.inputNames()).begin()->second.byteSize();
    const size_t stack = treatsSamplesAlike(m_part)
                             ? std::clamp<size_t>(kStackBytes / std::max<size_t>(inputBytes, 1), 1, batches / 10 + 1)
                             : 1;
    const size_t stacks = (batches + stack - 1) / stack;
    std::map<std::string, int> axes;
    for (const Node& node : m_part.nodes)
        axes[node.output()] = node.is("MatMul") ? -1 : scaleAxisOf(m_part, node).value_or(1);

    std::vector errors(trials.size(), std::vector<TrialErrors>(m_context.workers()));
    const auto runStack = [&](size_t index, size_t worker) {
        for (const Feed& feed : feedsBetween(m_cache, m_part, index * stack, std::min(batches, (index + 1) * stack))) {
            const Feed expected = sessions.back()->run(feed, m_context.stop);
            for (size_t trial = 0; trial < trials.size(); ++trial) {
                if (!sessions[trial]) continue;
                const Feed got = sessions[trial]->run(feed, m_context.stop);
                for (const auto& [name, tensor] : expected) {
                    const AxisView view = AxisView::of(tensor.shape(), axes.at(name));
                    ErrorSums& sums = errors[trial][worker][name];
                    sums.sums.resize(std::max(sums.sums.size(), view.channels));
                    sums.squares.resize(sums.sums.size());
                    sums.count += double(view.outer * view.inner);
                    const Tensor& result = got.at(m_group.maps.contains(name) ? name + "/trial" : name);
                    addErrors(tensor.floats().data(), result.floats().data(), view, sums.sums.data(),
                              sums.squares.data());
                }
            }
        }
    };
    const size_t screened = std::min(stacks, std::max<size_t>(stacks / 5, (2 + stack - 1) / stack));
    m_context.forEach(screened, runStack);
    std::vector<double> ratios(trials.size());
    const double early = std::max(lossOf(errors[0], m_setting.centred, weights), std::numeric_limits<double>::min());
    for (size_t trial = 0; trial < trials.size(); ++trial)
        ratios[trial] = lossOf(errors[trial], m_setting.centred, weights) / early;
    const double bar = kHopeless * std::min(threshold, kHopeless * std::ranges::min(ratios));
    for (size_t trial = 1; trial < trials.size(); ++trial) {
        if (ratios[trial] > bar) sessions[trial].reset();
    }
    if (std::ranges::count_if(sessions, [](const auto& session) { return session.has_value(); }) > 2) {
        m_context.forEach(stacks - screened, [&](size_t index, size_t worker) { runStack(screened + index, worker); });
    }
    std::vector<double> losses{lossOf(errors[0], m_setting.centred, weights)};
    for (size_t trial = 1; trial < trials.size(); ++trial) {
        losses.push_back(sessions[trial] ? lossOf(errors[trial], m_setting.centred, weights)
                                         : ratios[trial] * losses[0]);
    }
    return losses;
}

}  // namespace equant
