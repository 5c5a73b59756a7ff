#pragma once

#include "core/quant/plan.h"
#include "core/train/moving_average.h"
#include "core/train/weight_grid.h"

namespace equant {

enum class WeightLearning {
    /// The forward pass rounds, and the gradient passes as if it did not.
    StraightThrough,
    /// A weight may lie between two steps until it is hardened. A learned scale takes the weights along.
    SoftRounding,
};

/// The weights, scales and bias of one layer while they are trained.
class TrainableLayer {
public:
    /// `bias` has the plan's shift in it, and is empty if the layer cannot take one. `outputSize` is the rough size
    /// of the layer's results, or 0 if that is not known.
    TrainableLayer(const Tensor& weights, const NodePlan& planned, std::vector<float> bias, float outputSize,
                   QuantizerKind kind, WeightLearning learning, float movingRate);

    [[nodiscard]] std::vector<Variable*> variables();
    [[nodiscard]] Variable& averages() { return m_averages.state(); }
    /// Updates the moving averages, if the scales follow any.
    void observe();
    /// AdaRound's penalty, 1 - (2h - 1)², as a move of its own at an optimizer's `rate`. Kept out of the gradient, it
    /// needs no tuning to the size of the loss.
    void pullToGrid(float rate);
    /// Rounds the soft weights for good.
    void harden();

    /// The weights that the forward pass uses. It fixes the scales for the calls below.
    void computeWeights(std::span<float> result);
    /// The bias, on the grid of the integer sum if `inputScale` is given.
    void computeBias(std::optional<float> inputScale, std::span<float> result) const;
    void takeGradients(std::span<const float> weights, std::span<const float> ofWeights, std::span<const float> ofBias);
    void writeTo(NodePlan& planned, std::span<const float> weights) const;

private:
    void updateScales();
    /// The weights in steps from zero, clamped but not rounded.
    void toSteps(std::span<float> result) const;

    Shape m_shape;
    Quantizer m_start;
    WeightGrid m_grid;
    QuantizerKind m_kind;
    WeightLearning m_learning;
    std::vector<float> m_scales;
    std::vector<float> m_steps;  ///< for each weight, the scale that it is rounded with
    std::vector<float> m_startBias;
    Variable m_weights;
    Variable m_stretch;  ///< the logarithm of each scale's factor
    Variable m_bias;
    MovingAverages m_averages;
};

}  // namespace equant
