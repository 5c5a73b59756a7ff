#pragma once

#include "core/quant/plan.h"
#include "core/train/layer_moments.h"

namespace equant {

/// GPTQ: rounds a layer's weights one input column at a time, and lets the remaining columns make up for the error, and
/// for that of the layers before. Each scale is the candidate that leaves the least error. Gives nothing for a
/// ConvTranspose, for inputs that are too wide for the memory budget, and for ones that are not finite.
std::optional<NodePlan> roundWithCompensation(const Graph& graph, const Node& node, const NodePlan& planned,
                                              const LayerInputs& inputs, const Context& context);

}  // namespace equant
