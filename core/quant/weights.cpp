#include "core/quant/weights.h"

#include "core/base/simd.h"
#include "core/graph/layer.h"
#include "core/quant/pairs.h"

#include <cmath>
#include <utility>

namespace equant {
namespace {

/// Half of what the bias's type holds, which leaves the other half to the sum of products.
double largestBiasCode(const NodePlan& planned) {
    return std::exp2((bitsOf(planned.weights->scheme.precision) > 8 ? 32 : planned.biasBits) - 2);
}

EQUANT_VECTORIZED void widenEach(float* lows, float* highs, const float* values, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; ++i) {
        const float low = lows[i];
        const float high = highs[i];
        lows[i] = values[i] < low ? values[i] : low;
        highs[i] = values[i] > high ? values[i] : high;
    }
}

}  // namespace

Quantizer fitWeights(const Tensor& weights, const Quantizer& like) {
    std::vector<Range> ranges(elementCount(like.scaleShape(weights.shape())));
    const std::span<const float> values = weights.floats();
    std::vector<float> lows(ranges.size(), Range().min);
    std::vector<float> highs(ranges.size(), Range().max);
    const auto addRow = [&](size_t offset, size_t length, size_t first) {
        widenEach(&lows[first], &highs[first], &values[offset], length);
    };
    if (like.forEachRow(weights.shape(), addRow)) {
        for (size_t i = 0; i < ranges.size(); ++i) ranges[i] = {lows[i], highs[i]};
    } else {
        like.forEachRun(weights.shape(), [&](size_t offset, size_t length, size_t index) {
            ranges[index] = ranges[index].united(Range::of(values.subspan(offset, length)));
        });
    }
    Quantizer fitted = Quantizer::fit(like.scheme, ranges, like.axis, like.blockSize);
    fitted.pairAxis = like.pairAxis;
    if (!like.pairAxis) return fitted;
    const size_t stride = fitted.scales.size() > 1 ? 1 : 0;
    forEachPair(weights.shape(), *like.pairAxis, [&](size_t first, size_t second, size_t output) {
        float& scale = fitted.scales[output * stride];
        scale = std::max(scale, std::abs(values[first] + values[second]) / kLargestPairSum);
    });
    return fitted;
}

const Tensor& weightsOf(const Graph& graph, const Node& node, const NodePlan& plan) {
    return plan.refinedWeights.isNull() ? graph.constants.at(node.input(1)) : plan.refinedWeights;
}

Names protectBiases(const Graph& graph, Plan& plan) {
    Names widened;
    for (const Node& node : graph.nodes) {
        const auto entry = plan.nodes.find(node.name);
        if (entry == plan.nodes.end() || !entry->second.weights || node.is("MatMul")) continue;
        NodePlan& planned = entry->second;
        if (const auto guard = std::exchange(planned.guard, {}); guard && guard->after == planned.weights->scales)
            planned.weights->scales = guard->before;
        const auto input = plan.quantizer(node.input(0));
        // A target that takes the bias in float makes it int32 itself, so it needs the same room.
        if (!input || input->scheme.precision == Precision::Float8 || planned.weights->blockSize > 0) continue;
        const std::vector<float> bias = Layer::of(graph, node).value().biasValues(graph);
        std::vector<float>& scales = planned.weights->scales;
        const std::vector<float> before = scales;
        for (size_t channel = 0; channel < bias.size(); ++channel) {
            const double value = bias[channel] + (planned.biasShift.empty() ? 0 : planned.biasShift[channel]);
            double needed = std::abs(value) / (largestBiasCode(planned) * input->scales[0]);
            float& scale = scales[channel % scales.size()];
            if (needed <= scale) continue;
            if (planned.weights->scheme.powerOfTwo) needed = std::exp2(std::ceil(std::log2(needed)));
            scale = std::nextafter(float(needed), float(needed) * (planned.weights->scheme.powerOfTwo ? 1 : 2));
        }
        if (scales == before) continue;
        planned.guard = {before, scales};
        widened.push_back(node.name);
    }
    return widened;
}

}  // namespace equant
