#include "core/passes/clip_weights.h"

#include "core/base/simd.h"
#include "core/graph/layer.h"
#include "core/quant/weights.h"

#include <cmath>

namespace equant {
namespace {

constexpr int kClippingTrials = 24;

/// The mean square of the input that each weight multiplies.
std::vector<float> importanceOfWeights(const Layer& layer, const Tensor& weights, const TensorStatistics* input) {
    std::vector<float> importance(weights.size(), 1);
    if (input == nullptr || input->channels.size() != layer.inputs() || input->channelAxis != layer.channelAxis)
        return importance;
    double average = 0;
    for (size_t channel = 0; channel < layer.inputs(); ++channel)
        average += input->meanSquare(channel) / double(layer.inputs());
    // A channel that was quiet in these samples may not be in others, so each keeps a share of the average.
    layer.forEachRun(std::span(importance), [&](auto run, size_t, size_t channel) {
        std::ranges::fill(run, float(input->meanSquare(channel) / std::max(average, 1e-30) + 0.05));
    });
    return importance;
}

EQUANT_VECTORIZED float weightedError(const float* exact, const float* rounded, const float* importance,
                                      size_t length) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < length; ++i) sum += importance[i] * (exact[i] - rounded[i]) * (exact[i] - rounded[i]);
    return sum;
}

Quantizer leastErrorScales(const Tensor& weights, const Quantizer& widest, std::span<const float> importance,
                           const Context& context) {
    const std::span<const float> values = weights.floats();
    const double narrowest = bitsOf(widest.scheme.precision) > 4 && widest.axis ? 0.77 : 0.3;
    Quantizer best = widest;
    std::vector<double> least(widest.scales.size(), std::numeric_limits<double>::infinity());
    std::vector<float> rounded;
    for (int step = 0; step < (widest.scheme.powerOfTwo ? 3 : kClippingTrials); ++step) {
        context.check();
        const double share =
            widest.scheme.powerOfTwo ? std::exp2(-step) : std::pow(narrowest, double(step) / kClippingTrials);
        Quantizer trial = widest;
        for (float& scale : trial.scales) scale *= float(share);
        std::vector<double> errors(least.size());
        trial.forEachRun(weights.shape(), [&](size_t offset, size_t length, size_t index) {
            rounded.resize(length);
            trial.fake(values.subspan(offset, length), rounded, index);
            errors[index] += weightedError(&values[offset], rounded.data(), &importance[offset], length);
        });
        for (size_t index = 0; index < errors.size(); ++index) {
            if (errors[index] >= least[index]) continue;
            least[index] = errors[index];
            best.scales[index] = trial.scales[index];
        }
    }
    return best;
}

}  // namespace

PassReport clipWeights(const Graph& graph, Plan& plan, const Statistics& statistics, const Context& context) {
    std::vector<char> changed(graph.nodes.size());
    context.forEach(graph.nodes.size(), [&](size_t i, size_t) {
        const Node& node = graph.nodes[i];
        const auto entry = plan.nodes.find(node.name);
        if (entry == plan.nodes.end() || !entry->second.weights || !entry->second.refinedWeights.isNull()) return;
        Quantizer& quantizer = *entry->second.weights;
        if (quantizer.scheme.precision == Precision::Float8 || quantizer.scheme.precision == Precision::Int16) return;
        const Tensor& weights = graph.constants.at(node.input(1));
        const auto input = statistics.find(node.input(0));
        const auto importance = importanceOfWeights(Layer::of(graph, node).value(), weights,
                                                    input == statistics.end() ? nullptr : input->second.get());
        Quantizer clipped = leastErrorScales(weights, quantizer, importance, context);
        changed[i] = char(clipped != quantizer);
        quantizer = std::move(clipped);
    });
    protectBiases(graph, plan);
    PassReport report;
    for (size_t i = 0; i < changed.size(); ++i) {
        if (changed[i] != 0) report.changedNodes.insert(graph.nodes[i].name);
    }
    return report;
}

}  // namespace equant
