#include "core/passes/correct_bias.h"

#include "core/calibrate/statistics.h"
#include "core/data/activation_cache.h"
#include "core/graph/layer.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"
#include "core/runtime/work.h"

#include <cmath>

namespace equant {
namespace {

/// Means settle long before this.
constexpr double kMostBiasSamples = 512;
/// A large model sees many positions in each sample, so it needs fewer. In multiply-accumulates.
constexpr double kBiasWork = 1.5e11;
constexpr double kFewestBiasSamples = 16;

/// Sums of a layer's inputs, one for each shape. A layer is linear, so its mean output follows from one run on the mean
/// input.
class InputSums {
public:
    void add(const Tensor& input, double weight) {
        Sum& sum = m_sums[input.shape()];
        const std::span<const float> values = input.floats();
        sum.values.resize(values.size());
#pragma omp simd
        for (size_t i = 0; i < values.size(); ++i) sum.values[i] += weight * values[i];
        sum.weight += weight;
    }

    void merge(const InputSums& other) {
        for (const auto& [shape, part] : other.m_sums) {
            Sum& sum = m_sums[shape];
            sum.values.resize(part.values.size());
            std::ranges::transform(sum.values, part.values, sum.values.begin(), std::plus());
            sum.weight += part.weight;
        }
    }

    void forEachMean(const auto& visit) const {
        for (const auto& [shape, sum] : m_sums) {
            std::vector<float> mean(sum.values.size());
            std::ranges::transform(sum.values, mean.begin(), [&](double total) { return float(total / sum.weight); });
            visit(Tensor(shape, std::move(mean)), uint32_t(sum.weight));
        }
    }

private:
    struct Sum {
        std::vector<double> values;
        double weight = 0;
    };
    std::map<Shape, Sum> m_sums;
};

/// The mean of each of a layer's output channels, in what `toOutput` makes of the tensor `held`; zeros if that has
/// other channels.
std::vector<double> channelMeans(const Layer& layer, const ActivationCache& cache, const std::string& held,
                                 const std::function<Tensor(const Tensor&)>& toOutput, const Context& context) {
    std::vector<InputSums> partial(context.workers());
    context.forEach(cache.batchCount(), [&](size_t batch, size_t worker) {
        partial[worker].add(cache.get(batch, {held}).at(held), cache.weight(batch));
    });
    for (size_t worker = 1; worker < partial.size(); ++worker) partial[0].merge(partial[worker]);
    TensorStatistics outputs{.channelAxis = layer.channelAxis};
    partial[0].forEachMean([&](const Tensor& mean, uint32_t weight) { outputs.add(toOutput(mean), weight); });
    std::vector<double> means(layer.outputs());
    for (size_t channel = 0; channel < means.size() && outputs.channels.size() == means.size(); ++channel)
        means[channel] = outputs.mean(channel);
    return means;
}

/// The mean of each output channel of a layer with these weights, plus that of the tensor it is added to, if any.
/// `reads` names the layer's input and that tensor in `cache`.
std::vector<double> meanOutput(const Graph& graph, const Node& node, const Tensor& weights,
                               const ActivationCache& cache, const Names& reads, const Context& context) {
    const Layer layer = Layer::of(graph, node).value();
    Graph alone = graph.extract(node.outputs, {{node.input(0), DataType::Float}});
    alone.constants[layer.weight] = weights;
    const Session session(alone, Execution::Literal);
    const auto throughLayer = [&](const Tensor& mean) {
        return session.run({{node.input(0), mean}}, context.stop).at(node.output());
    };
    std::vector<double> means = channelMeans(layer, cache, reads[0], throughLayer, context);
    if (reads.size() > 1)
        std::ranges::transform(means, channelMeans(layer, cache, reads[1], std::identity(), context), means.begin(),
                               std::plus());
    return means;
}

/// The Add and its slot in which a skip connection joins the layer's result. A residual branch pushes back against
/// an error on the skip connection. Matching the branch's own mean would undo that and let errors grow from block to
/// block, so it is the sum that is matched.
std::optional<std::pair<const Node*, size_t>> skipJoining(const Graph& graph, const GraphIndex& index,
                                                          const Node& layer) {
    std::string result = layer.output();
    const Node* sum = index.soleConsumer(result);
    if (sum != nullptr && sum->is("Add") && constantOperand(graph, *sum)) {
        result = sum->output();
        sum = index.soleConsumer(result);
    }
    if (sum == nullptr || !sum->is("Add") || constantOperand(graph, *sum)) return {};
    const size_t slot = sum->input(0) == result ? 1 : 0;
    const Node* source = index.producer(sum->input(slot));
    const bool isEarlier = source == nullptr || source < &layer;
    const auto rank = graph.rankOf(result);
    if (!isEarlier || !rank || graph.rankOf(sum->input(slot)) != rank) return {};
    return std::pair(sum, slot);
}

/// Replaces the bias of one layer in a lowered graph, without lowering the rest again.
void updateBias(Graph& lowered, const Graph& graph, const Node& node, const Plan& plan, std::span<const float> shift,
                NameSource& names) {
    Node& twin = lowered.node(node.name);
    if (node.is("MatMul")) return shiftBias(lowered, node.name, shift, names);
    std::vector<float> bias = Layer::of(graph, node).value().biasValues(graph);
    std::ranges::transform(bias, plan.nodes.at(node.name).biasShift, bias.begin(), std::plus());
    twin.inputs.resize(3);
    // ONNX Runtime makes a float bias int32 as it fuses the layer, just as lowering would.
    twin.inputs[2] = names.fresh(node.name + "/corrected_bias");
    lowered.constants[twin.inputs[2]] = Tensor::list(std::move(bias));
}

}  // namespace

PassReport correctBias(const Graph& graph, Plan& plan, const Target& target, const Samples& samples,
                       const Context& context, const NameSet* only) {
    std::vector<const Node*> layers;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || planned->role != Role::Weighted || !Layer::of(graph, node)) continue;
        if (graph.constant(node.input(0)) != nullptr || (only != nullptr && !only->contains(node.name))) continue;
        plan.nodes.at(node.name).biasShift.clear();
        layers.push_back(&node);
    }
    if (layers.empty()) return {};
    Graph lowered = lower(graph, plan, target);
    NameSource names(lowered);
    const GraphIndex index(graph);
    Context half = context.quiet();
    half.memoryBudget /= 2;
    const Batch first = samples.batch(0);
    const double affordable = kBiasWork / workOf(graph, first.feed, context.stop) * double(first.samples.size());
    const Samples used = samples.first(size_t(std::clamp(affordable, kFewestBiasSamples, kMostBiasSamples)));
    ActivationCache exact(used, half);
    ActivationCache noisy(used, half);
    PassReport report;
    for (size_t i = 0; i < layers.size(); ++i) {
        const Node& node = *layers[i];
        context.nth(i, layers.size()).at(node.name).check();
        NodePlan& planned = plan.nodes.at(node.name);
        Names exactReads{node.input(0)};
        Names noisyReads{lowered.node(node.name).input(0)};
        if (const auto skip = skipJoining(graph, index, node)) {
            exactReads.push_back(skip->first->input(skip->second));
            noisyReads.push_back(lowered.node(skip->first->name).input(skip->second));
        }
        exact.advance(graph, exactReads);
        noisy.advance(lowered, noisyReads);
        const Tensor& weights = weightsOf(graph, node, planned);
        const auto wanted = meanOutput(graph, node, graph.constants.at(node.input(1)), exact, exactReads, half);
        const auto got = meanOutput(graph, node, planned.weights ? planned.weights->fake(weights) : weights, noisy,
                                    noisyReads, half);
        for (size_t channel = 0; channel < wanted.size(); ++channel) {
            const auto shift = float(wanted[channel] - got[channel]);
            planned.biasShift.push_back(std::isfinite(shift) ? shift : 0);
        }
        updateBias(lowered, graph, node, plan, planned.biasShift, names);
        report.changedNodes.insert(node.name);
    }
    protectBiases(graph, plan);
    return report;
}

}  // namespace equant
