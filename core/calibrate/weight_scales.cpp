#include "core/calibrate/weight_scales.h"

#include "core/base/simd.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/quant/pairs.h"
#include "core/quant/weights.h"

#include <cmath>
#include <mutex>

namespace equant {
namespace {

/// What the multiples of the min-max scale are that get tried; 1 comes first, so that it wins ties.
std::vector<float> sharesToTry(const Quantizer& quantizer, WeightSearch search) {
    const bool clips = search == WeightSearch::Clipping;
    if (quantizer.scheme.powerOfTwo) return clips ? std::vector{1.F, 0.5F, 0.25F} : std::vector{1.F};
    std::vector shares{1.F, 0.996F, 1.004F, 1.008F, 1.012F, 1.016F};
    const double narrowest = bitsOf(quantizer.scheme.precision) > 4 && quantizer.axis ? 0.8 : 0.3;
    for (int step = 1; clips && step <= 20; ++step) shares.push_back(float(std::pow(narrowest, step / 20.0)));
    return shares;
}

/// The mean and the variance of the input that each weight multiplies.
struct InputMoments {
    std::vector<float> means;
    std::vector<float> variances;
};

InputMoments momentsByChannel(const Layer& layer, const TensorStatistics* input) {
    InputMoments moments{std::vector<float>(layer.inputs()), std::vector<float>(layer.inputs(), 1)};
    if (input == nullptr || input->channels.empty() || layer.inputs() % input->channels.size() != 0) return moments;
    const size_t repeats = layer.inputs() / input->channels.size();
    double average = 0;
    for (size_t c = 0; c < input->channels.size(); ++c)
        average += input->meanSquare(c) / double(input->channels.size());
    for (size_t i = 0; i < layer.inputs() && average > 0; ++i) {
        const double mean = input->mean(i / repeats);
        moments.means[i] = float(mean / std::sqrt(average));
        // A channel that was quiet in these samples may not be in others, so each keeps a share of the average.
        moments.variances[i] = float(std::max(input->meanSquare(i / repeats) - mean * mean, 0.0) / average + 0.02);
    }
    return moments;
}

struct Errors {
    float mean = 0;
    float variance = 0;
};

EQUANT_VECTORIZED Errors errorsOf(const float* exact, const float* rounded, const float* means, const float* variances,
                                  size_t length) {
    float mean = 0;
    float variance = 0;
#pragma omp simd reduction(+ : mean, variance)
    for (size_t i = 0; i < length; ++i) {
        const float error = rounded[i] - exact[i];
        mean += means[i] * error;
        variance += variances[i] * error * error;
    }
    return {mean, variance};
}

EQUANT_VECTORIZED void copyWithBoundedPairs(const float* weights, float* result, size_t length, float step) {
    result[length - 1] = weights[length - 1];
#pragma omp simd
    for (size_t pair = 0; pair < length / 2; ++pair) {
        float first = weights[2 * pair];
        float second = weights[2 * pair + 1];
        boundPair(first, second, step);
        result[2 * pair] = first;
        result[2 * pair + 1] = second;
    }
}

/// The weights of one output channel after another, each with the moments of its input.
class Filters {
public:
    Filters(const Layer& layer, const Tensor& weights, const InputMoments& moments, bool inPairs)
        : m_length(weights.size() / layer.outputs()), m_perGroup(layer.outputs() / layer.groups), m_weights(weights) {
        for (size_t i = 0; i < layer.inputs() * layer.kernel; ++i) {
            // Pairs are neighbours once the inputs run fastest.
            const size_t perGroup = layer.inputs() / layer.groups;
            const size_t input = inPairs ? i / m_length * perGroup + i % perGroup : i / layer.kernel;
            m_moments.means.push_back(moments.means[input]);
            m_moments.variances.push_back(moments.variances[input]);
        }
        const auto size = [](size_t value) { return int64_t(value); };
        if (inPairs && layer.kernel > 1)
            m_weights =
                weights.reshaped({size(layer.rows), size(layer.columns), size(layer.kernel)}).transposed({0, 2, 1});
        if (layer.rowsAreOutputs) return;
        m_weights = weights
                        .reshaped({size(layer.groups), size(layer.rows / layer.groups), size(layer.columns),
                                   size(layer.kernel)})
                        .transposed({0, 2, 1, 3});
    }

    [[nodiscard]] size_t length() const { return m_length; }

    /// For the weights from `first` on, as many as `scratch` holds.
    Errors errors(size_t output, size_t first, const Quantizer& quantizer, size_t index,
                  std::span<float> scratch) const {
        const auto exact = m_weights.floats().subspan(output * m_length + first, scratch.size());
        const size_t input = output / m_perGroup * m_length + first;
        if (quantizer.pairAxis)
            copyWithBoundedPairs(exact.data(), scratch.data(), scratch.size(), quantizer.scales[index]);
        quantizer.fake(quantizer.pairAxis ? scratch : exact, scratch, index);
        return errorsOf(exact.data(), scratch.data(), &m_moments.means[input], &m_moments.variances[input],
                        scratch.size());
    }

private:
    size_t m_length;
    size_t m_perGroup;
    Tensor m_weights;
    InputMoments m_moments;
};

Quantizer leastErrorScales(const Layer& layer, const Filters& filters, const Quantizer& widest, WeightSearch search,
                           bool meanCounts, const Context& context) {
    const size_t block = widest.blockSize > 0 ? widest.blockSize : filters.length();
    Quantizer best = widest;
    std::vector<double> least(widest.scales.size(), std::numeric_limits<double>::infinity());
    std::vector<float> scratch(block);
    for (const float share : sharesToTry(widest, search)) {
        context.check();
        Quantizer trial = widest;
        for (float& scale : trial.scales) scale *= share;
        std::vector<double> costs(least.size());
        for (size_t output = 0; output < layer.outputs(); ++output) {
            for (size_t first = 0; first < filters.length(); first += block) {
                const size_t index = (first / block * layer.outputs() + output) % costs.size();
                const Errors errors = filters.errors(
                    output, first, trial, index, std::span(scratch).first(std::min(block, filters.length() - first)));
                // Even where the mean is corrected, neighbouring inputs move together, so a filter's summed error
                // matters.
                costs[index] += errors.variance + (meanCounts ? 1 : 0.1) * errors.mean * errors.mean;
            }
        }
        for (size_t index = 0; index < costs.size(); ++index) {
            if (costs[index] >= least[index]) continue;
            least[index] = costs[index];
            best.scales[index] = trial.scales[index];
        }
    }
    return best;
}

/// The statistics of a layer's input, or of the tensor that it was reshaped from.
const TensorStatistics* inputStatistics(const Plan& plan, const Statistics& statistics, const GraphIndex& index,
                                        const Node& node, const Layer& layer) {
    std::string tensor = node.input(0);
    for (const Node* producer = index.producer(tensor); !statistics.contains(tensor);
         producer = index.producer(tensor)) {
        if (producer == nullptr || !producer->is({"MaxPool", "Resize", "Pad", "Flatten"}) ||
            plan.group(tensor) == nullptr)
            return nullptr;
        tensor = producer->input(0);
    }
    const TensorStatistics& found = *statistics.at(tensor);
    return found.channelAxis == layer.channelAxis ? &found : nullptr;
}

}  // namespace

NameSet chooseWeightScales(const Graph& graph, Plan& plan, const Statistics& statistics, WeightSearch search,
                           bool meanCounts, const Context& context) {
    const GraphIndex index(graph);
    const NameSet shared = tiedLayers(graph);
    NameSet changed;
    std::mutex mutex;
    context.forEach(graph.nodes.size(), [&](size_t i, size_t) {
        const Node& node = graph.nodes[i];
        const auto entry = plan.nodes.find(node.name);
        if (entry == plan.nodes.end() || !entry->second.weights || !entry->second.refinedWeights.isNull() ||
            shared.contains(node.name))
            return;
        Quantizer& quantizer = *entry->second.weights;
        const Layer layer = Layer::of(graph, node).value();
        const Tensor& weights = graph.constants.at(layer.weight);
        const Quantizer widest = fitWeights(weights, quantizer);
        // A target that ties several channels to one scale has set them itself.
        const bool isTied = layer.groups > 1 && layer.outputs() > layer.groups && quantizer.axis &&
                            quantizer.scales[0] == quantizer.scales[1];
        if (isTied || quantizer.scheme.precision == Precision::Float8 || quantizer.scheme.precision == Precision::Int16)
            return;
        const Filters filters(layer, weights,
                              momentsByChannel(layer, inputStatistics(plan, statistics, index, node, layer)),
                              quantizer.pairAxis.has_value());
        Quantizer chosen = leastErrorScales(layer, filters, widest, search, meanCounts, context);
        if (chosen == quantizer) return;
        quantizer = std::move(chosen);
        const std::scoped_lock lock(mutex);
        changed.insert(node.name);
    });
    return changed;
}

}  // namespace equant
