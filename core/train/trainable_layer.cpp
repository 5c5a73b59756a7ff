#include "core/train/trainable_layer.h"

#include "core/train/autodiff/kernel.h"

#include <cmath>

namespace equant {
namespace {

using autodiff::clamped;
using autodiff::vectorized;

/// Soft weights move in steps of their grid, at a rate that would be far too high for anything else.
constexpr float kSoftReach = 16;
constexpr float kBiasReach = 0.1F;

float stepsToTop(const Quantizer& quantizer, size_t index) {
    return float(quantizer.highest() - quantizer.zeroPoints[index]);
}

}  // namespace

TrainableLayer::TrainableLayer(const Tensor& weights, const NodePlan& planned, std::vector<float> bias,
                               float outputSize, QuantizerKind kind, WeightLearning learning, float movingRate)
    : m_shape(weights.shape()),
      m_start(*planned.weights),
      m_grid(m_start, m_shape),
      m_kind(kind),
      m_learning(learning),
      m_scales(m_start.scales),
      m_steps(m_grid.spread(m_scales)),
      m_startBias(std::move(bias)),
      m_weights{weights.toFloats(), m_steps},
      m_stretch(
          Variable::zeros(m_scales.size(), kind == QuantizerKind::LearnedStep && !m_start.scheme.powerOfTwo ? 1 : 0)),
      m_bias{m_startBias, std::vector(m_startBias.size(), kBiasReach * (outputSize > 0 ? outputSize : 1))},
      m_averages(kind == QuantizerKind::MovingAverage ? m_scales.size() : 0, movingRate) {
    const float halfGrid = float(m_start.highest() - m_start.lowest()) / 2;
    const bool isSoft = learning == WeightLearning::SoftRounding;
    for (float& reach : m_weights.reach) reach *= isSoft ? kSoftReach : halfGrid;
    // Soft rounding has errors of one step to undo, so scales and biases move as gently as the steps are fine.
    const float gentleness = isSoft ? std::min(1.F, 8 / halfGrid) : 1;
    for (Variable* variable : {&m_stretch, &m_bias}) {
        for (float& reach : variable->reach) reach *= gentleness;
    }
    for (size_t i = 0; i < m_averages.size(); ++i) {
        const Range grid = m_start.range(i);
        m_averages.startAt(i, m_start.scheme.symmetric ? m_scales[i] * stepsToTop(m_start, i) : grid.magnitude());
    }
}

std::vector<Variable*> TrainableLayer::variables() { return {&m_weights, &m_stretch, &m_bias, &m_averages.state()}; }

void TrainableLayer::observe() {
    std::vector<float> magnitudes(m_averages.size());
    for (size_t i = 0; i < m_steps.size() && !magnitudes.empty(); ++i) {
        float& magnitude = magnitudes[m_grid.scaleIndex[i]];
        magnitude = std::max(magnitude, std::abs(m_weights.values[i]));
    }
    for (size_t i = 0; i < magnitudes.size(); ++i) m_averages.observe(i, magnitudes[i]);
}

void TrainableLayer::toSteps(std::span<float> result) const {
    vectorized(result.size(), [out = result.data(), weights = m_weights.values.data(), steps = m_steps.data(),
                               low = m_grid.lowest.data(), high = m_grid.highest.data()](size_t i) {
        out[i] = clamped(weights[i] / steps[i], low[i], high[i]);
    });
    m_grid.boundPairs(result);
}

void TrainableLayer::pullToGrid(float rate) {
    std::vector<float> nearest(m_steps.size());
    toSteps(nearest);
    m_grid.unit.fake(nearest, nearest);
    vectorized(nearest.size(),
               [=, goals = nearest.data(), weights = m_weights.values.data(), steps = m_steps.data()](size_t i) {
                   const float gap = goals[i] - weights[i] / steps[i];
                   const float most = rate * kSoftReach * std::abs(1 - 2 * std::abs(gap));
                   weights[i] += clamped(gap, -most, most) * steps[i];
               });
}

void TrainableLayer::harden() {
    toSteps(m_weights.values);
    m_grid.unit.fake(m_weights.values, m_weights.values);
    std::ranges::transform(m_weights.values, m_steps, m_weights.values.begin(), std::multiplies());
    std::ranges::fill(m_weights.reach, 0.F);
}

void TrainableLayer::updateScales() {
    for (size_t i = 0; i < m_scales.size(); ++i) {
        if (m_kind != QuantizerKind::MovingAverage) {
            m_scales[i] = m_start.scales[i] * std::exp(m_stretch.values[i]);
            continue;
        }
        // The range keeps its proportions, and so its zero point.
        const Range grid = m_start.scheme.symmetric ? Range{-1, 1} : m_start.range(i);
        m_scales[i] = Quantizer::fit(m_start.scheme, grid.scaled(m_averages.threshold(i) / grid.magnitude())).scales[0];
    }
}

void TrainableLayer::computeWeights(std::span<float> result) {
    updateScales();
    const std::vector<float> scales = m_grid.spread(m_scales);
    const bool rounds = m_learning == WeightLearning::StraightThrough;
    if (rounds) m_steps = scales;
    toSteps(result);
    if (rounds) m_grid.unit.fake(result, result);
    vectorized(result.size(), [out = result.data(), factors = scales.data()](size_t i) { out[i] *= factors[i]; });
}

void TrainableLayer::computeBias(std::optional<float> inputScale, std::span<float> result) const {
    for (size_t channel = 0; channel < result.size(); ++channel) {
        result[channel] = m_bias.values[channel];
        if (!inputScale) continue;
        const float step = *inputScale * m_scales[channel % m_scales.size()];
        result[channel] = float(std::nearbyint(double(result[channel]) / step) * step);
    }
}

void TrainableLayer::takeGradients(std::span<const float> weights, std::span<const float> ofWeights,
                                   std::span<const float> ofBias) {
    std::ranges::copy(ofBias, m_bias.gradient.begin());
    std::ranges::copy(ofWeights, m_weights.gradient.begin());
    if (m_kind == QuantizerKind::MovingAverage) return;
    std::vector<float> ofStretch(weights.size());
    vectorized(weights.size(), [used = weights.data(), latent = m_weights.values.data(), steps = m_steps.data(),
                                low = m_grid.lowest.data(), high = m_grid.highest.data(),
                                gradient = m_weights.gradient.data(), terms = ofStretch.data(),
                                rounds = m_learning == WeightLearning::StraightThrough ? 1.F : 0.F](size_t i) {
        const float excess = latent[i] - clamped(latent[i], low[i] * steps[i], high[i] * steps[i]);
        // Inside the grid, a rounded weight follows its scale only by its rounding error.
        terms[i] = gradient[i] * (used[i] - latent[i] * (excess == 0 ? rounds : 0.F));
        // A clipped weight may come back, but not stray further.
        gradient[i] *= gradient[i] * excess < 0 ? 0.F : 1.F;
    });
    std::ranges::fill(m_stretch.gradient, 0.F);
    for (size_t i = 0; i < ofStretch.size(); ++i) m_stretch.gradient[m_grid.scaleIndex[i]] += ofStretch[i];
}

void TrainableLayer::writeTo(NodePlan& planned, std::span<const float> weights) const {
    planned.weights->scales = m_scales;
    planned.refinedWeights = Tensor(m_shape, std::vector<float>(weights.begin(), weights.end()));
    if (!m_startBias.empty()) planned.biasShift.resize(m_startBias.size());
    for (size_t i = 0; i < m_startBias.size(); ++i) planned.biasShift[i] += m_bias.values[i] - m_startBias[i];
}

}  // namespace equant
