#include "core/passes/balance_rounding.h"

#include "core/graph/layer.h"
#include "core/quant/pairs.h"
#include "core/runtime/tapped_session.h"

#include <cmath>

namespace equant {
namespace {

/// An image has thousands of positions, and a model of vectors is cheap, so this goes by values and not by samples.
constexpr double kEnoughInputValues = 2e6;
constexpr size_t kFewestBalancingSamples = 16;
/// Feedback amplifies whatever is not alike, so it stays a little below the measured likeness.
constexpr double kFeedbackShare = 0.9;

/// Sums over one channel of a layer's input.
struct InputSums {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double steps = 0;  ///< of the squared differences between neighbours

    InputSums& operator+=(const InputSums& other) {
        count += other.count;
        sum += other.sum;
        squares += other.squares;
        steps += other.steps;
        return *this;
    }
};

std::vector<InputSums> sumsOf(const Tensor& input, const Node& node, const Layer& layer) {
    const AxisView view = AxisView::of(input.shape(), layer.channelAxis);
    const auto dilations = node.attribute<Shape>("dilations", {1});
    const auto lag = size_t(dilations.back());
    std::vector<InputSums> sums(view.channels);
    for (size_t run = 0; run < view.outer * view.channels; ++run) {
        const float* values = &input.floats()[run * view.inner];
        InputSums own{double(view.inner)};
        for (size_t i = 0; i < view.inner; ++i) {
            own.sum += values[i];
            own.squares += values[i] * values[i];
            const float step = i >= lag ? values[i] - values[i - lag] : values[i];
            own.steps += step * step;
        }
        sums[run % view.channels] += own;
    }
    return sums;
}

struct InputModel {
    float mean = 0;
    float pull = 0;      ///< the mean over the variance: how cheaply its weights move the mean output
    float likeness = 0;  ///< the correlation of neighbouring positions
};

std::vector<InputModel> modelOf(const std::vector<InputSums>& sums, bool meanCounts) {
    InputSums all;
    for (const InputSums& channel : sums) all += channel;
    std::vector<InputModel> inputs(sums.size());
    for (size_t c = 0; c < sums.size() && std::isnormal(all.squares); ++c) {
        const double mean = sums[c].sum / sums[c].count;
        // A channel that was quiet in these samples may not be in others, so each keeps a share of the average.
        const double floor = 0.02 * all.squares / all.count;
        const double variance = std::max(sums[c].squares / sums[c].count - mean * mean, 0.0) + floor;
        const double likeness = 1 - (sums[c].steps / sums[c].count + 2 * floor) / (2 * variance);
        inputs[c] = {float(mean), meanCounts ? float(mean / variance) : 0,
                     float(kFeedbackShare * std::clamp(likeness, 0.0, 1.0))};
    }
    return inputs;
}

/// One output's weights, in steps of its grid and as [input, tap].
class FilterRounder {
public:
    FilterRounder(std::span<const InputModel> inputs, size_t taps, size_t width, Range codes, bool inPairs)
        : m_inputs(inputs),
          m_taps(taps),
          m_width(width),
          m_codes(codes),
          m_inPairs(inPairs),
          m_errors(inputs.size() * taps) {}

    void round(std::span<float> weights) {
        // What the weights that are left can still do for the mean, in units of what that costs in variance.
        double leverage = 1;
        for (const InputModel& input : m_inputs) leverage += double(m_taps) * input.mean * input.pull;
        double meanError = 0;
        float previous = 0;
        for (size_t tap = 0, position = 0; tap < m_taps; ++tap) {
            for (size_t c = 0; c < m_inputs.size(); ++c, ++position) {
                const InputModel& input = m_inputs[c];
                const size_t at = c * m_taps + tap;
                const float wanted = weights[at] - fedBack(at, tap, input.likeness);
                Range room = m_codes;
                if (m_inPairs && position % 2 == 1)
                    room = room.clampedTo({-kLargestPairSum - previous, kLargestPairSum - previous});
                previous = std::rint(
                    std::clamp(wanted - float(meanError * input.pull / std::max(leverage, 1.0)), room.min, room.max));
                // The error of a clipped weight is too large for its neighbours to take.
                m_errors[at] = std::clamp(previous - wanted, -2.F, 2.F);
                meanError += input.mean * (previous - weights[at]);
                leverage -= input.mean * input.pull;
                weights[at] = previous;
            }
        }
    }

private:
    /// The best answer to the errors so far, for inputs whose likeness falls by the same factor with each step.
    [[nodiscard]] float fedBack(size_t at, size_t tap, float likeness) const {
        const bool hasLeft = tap % m_width > 0;
        const bool hasAbove = tap >= m_width;
        const float left = hasLeft ? m_errors[at - 1] : 0;
        const float above = hasAbove ? m_errors[at - m_width] : 0;
        return likeness * (left + above + (hasLeft && hasAbove ? -likeness * m_errors[at - m_width - 1] : 0));
    }

    std::span<const InputModel> m_inputs;
    size_t m_taps;
    size_t m_width;
    Range m_codes;
    bool m_inPairs;
    std::vector<float> m_errors;
};

Tensor balancedWeights(const Tensor& weights, const Layer& layer, const Quantizer& quantizer,
                       const std::vector<InputModel>& inputs, const Context& context) {
    const Tensor byOutput = layer.rowsAreOutputs ? weights : weights.transposed({1, 0});
    std::vector<float> values = byOutput.toFloats();
    const size_t depth = values.size() / layer.outputs();
    const size_t perGroup = inputs.size() / layer.groups;
    for (size_t output = 0; output < layer.outputs(); ++output) {
        context.check();
        const size_t index = output % quantizer.scales.size();
        const float scale = quantizer.scales[index];
        const int32_t zero = quantizer.zeroPoints[index];
        const std::span<float> filter = std::span(values).subspan(output * depth, depth);
        for (float& value : filter) value /= scale;
        FilterRounder(std::span(inputs).subspan(output / (layer.outputs() / layer.groups) * perGroup, perGroup),
                      layer.kernel, layer.kernel > 1 ? weights.shape().back() : 1,
                      {float(quantizer.lowest() - zero), float(quantizer.highest() - zero)},
                      quantizer.pairAxis.has_value())
            .round(filter);
        for (float& value : filter) value *= scale;
    }
    const Tensor result(byOutput.shape(), std::move(values));
    return layer.rowsAreOutputs ? result : result.transposed({1, 0});
}

}  // namespace

NameSet balanceRounding(const Graph& graph, Plan& plan, const Samples& samples, bool meanCounts,
                        const Context& context) {
    std::map<std::string, std::vector<const Node*>> readers;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || !planned->weights || !planned->refinedWeights.isNull() || node.is("ConvTranspose"))
            continue;
        const Quantizer& quantizer = *planned->weights;
        if (quantizer.blockSize == 0 && quantizer.scheme.precision != Precision::Float8 &&
            graph.constant(node.input(0)) == nullptr)
            readers[node.input(0)].push_back(&node);
    }
    if (readers.empty()) return {};
    Names taps;
    for (const auto& [tensor, layers] : readers) taps.push_back(tensor);
    double values = 1;
    for (const auto& [name, tensor] : samples.load(0)) values += double(tensor.size());
    const Samples used = samples.first(std::max(size_t(kEnoughInputValues / values), kFewestBalancingSamples));

    // One batch after another, so that the sums do not depend on the number of cores.
    std::map<const Node*, std::vector<InputSums>> sums;
    const auto add = [&](size_t tap, const Tensor& input) {
        for (const Node* node : readers.at(taps[tap])) {
            const std::vector<InputSums> more = sumsOf(input, *node, Layer::of(graph, *node).value());
            sums[node].resize(more.size());
            for (size_t c = 0; c < more.size(); ++c) sums[node][c] += more[c];
        }
    };
    const TappedSession session(graph, taps, {}, context.backend);
    for (size_t batch = 0; batch < used.batchCount(); ++batch) {
        context.report(0.7 * double(batch) / double(used.batchCount()));
        std::ignore = session.run(used.batch(batch).feed, add, context.stop);
    }
    const std::vector<std::pair<const Node*, std::vector<InputSums>>> layers(sums.begin(), sums.end());
    context.part(0.7, 1).forEach(layers.size(), [&](size_t i, size_t) {
        const auto& [node, channels] = layers[i];
        const Layer layer = Layer::of(graph, *node).value();
        NodePlan& planned = plan.nodes.at(node->name);
        planned.refinedWeights = balancedWeights(graph.constants.at(layer.weight), layer, *planned.weights,
                                                 modelOf(channels, meanCounts), context);
    });
    NameSet changed;
    for (const auto& [node, channels] : layers) changed.insert(node->name);
    return changed;
}

}  // namespace equant
