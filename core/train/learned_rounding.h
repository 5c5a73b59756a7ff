#pragma once

#include "core/train/training.h"

namespace equant {

/// Chooses the rounding of every quantized layer, block by block through the graph, so that the quantized model's
/// activations follow the float model's. It also sets weight scales and biases, and with blocks, activation ranges.
PassReport learnRounding(const Graph& graph, Plan& plan, const Target& target, const RoundingOptions& options,
                         const Samples& samples, uint64_t seed, const Context& context,
                         const TrainingCallback& onPoint = {});

}  // namespace equant
