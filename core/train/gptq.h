#pragma once

#include "core/quant/plan.h"
#include "core/train/layer_moments.h"

namespace equant {

/// Two plans for a layer that share their scales.
struct RoundedLayer {
    NodePlan rounded;
    NodePlan relaxed;  ///< with the best weights that lie within the grid but not on it: the start for soft rounding
};

/// GPTQ: rounds a layer's weights one input column at a time, and lets the remaining columns make up for the error, and
/// for that of the layers before. Each scale is the candidate that leaves the least error. Gives nothing for a
/// ConvTranspose, for inputs that are too wide for the memory budget, and for ones that are not finite.
std::optional<RoundedLayer> roundWithCompensation(const Graph& graph, const Node& node, const NodePlan& planned,
                                                  const LayerInputs& inputs, const Context& context);

}  // namespace equant
