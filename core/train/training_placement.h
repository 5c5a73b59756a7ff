#pragma once

#include "core/quant/placement.h"
#include "core/train/options.h"

namespace equant {

/// The most specific choice that the options have for a node.
QuantizerChoice quantizersOf(const Node& node, const TrainingOptions& options);

/// Paddle's placement: symmetric per-tensor quantizers on the input and the weights of each weighted layer, and on the
/// input of each activation, pool and normalization. Ranges are left empty.
Plan placeLikePaddle(const Graph& graph, const Target& target, const PlacementOptions& options);

/// Takes out the quantizers that the options set to none. Refuses names and types that the model does not have.
void removeUnwantedQuantizers(const Graph& graph, Plan& plan, const TrainingOptions& options);

}  // namespace equant
