#pragma once

#include "core/quant/plan.h"

namespace equant {

/// A quantizer of the same kind as `like`, with min-max scales for `weights`.
Quantizer fitWeights(const Tensor& weights, const Quantizer& like);

/// The float weights that a planned layer quantizes.
const Tensor& weightsOf(const Graph& graph, const Node& node, const NodePlan& plan);

/// Widens weight scales wherever the int32 bias would overflow, and returns the nodes concerned. Scales that it widened
/// earlier return when they no longer need to be wide. Call it after any change to a layer's input range, weight scales
/// or bias.
Names protectBiases(const Graph& graph, Plan& plan);

}  // namespace equant
