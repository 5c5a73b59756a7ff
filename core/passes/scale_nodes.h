#pragma once

#include "core/calibrate/statistics.h"
#include "core/quant/plan.h"

// No scale passes through an activation such as hard-swish or GELU. But where that activation runs in float anyway, a
// Mul beside it can take the place of the missing layer.
namespace equant {

/// Puts a Mul by ones behind each layer that writes quantized into float operators, and before each that reads
/// quantized from one, unless a pair covers that tensor already. Returns the new nodes.
Names addScaleNodes(Graph& graph, const Plan& plan, Statistics& statistics, bool onlyConvolutions = false);

/// What a Mul's channels matter to the next layer behind it: that layer's largest weight for each. A Mul has no weights
/// that would tell. Empty if no layer follows through elementwise operators.
std::vector<float> importanceBehind(const Graph& graph, const Node& scaleNode);

/// Takes out those that still multiply by ones.
void removeIdleScaleNodes(Graph& graph, const Names& nodes);

}  // namespace equant
