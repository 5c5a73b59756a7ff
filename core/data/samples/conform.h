#pragma once

#include "core/graph/graph.h"

namespace equant {

/// The sample in a shape that `input` takes: with the batch axis added or dropped, or in the other image layout. For a
/// model with a fixed batch size, a first axis of 1 will do.
std::optional<Tensor> fitShape(const Tensor& sample, const ValueInfo& input);

float largestMagnitude(std::span<const float> values);
/// The inputs whose values reach a layer, unlike those of an attention mask.
NameSet inputsOfLayers(const Graph& graph);

/// The same, in the input's type. Throws if it does not fit, or holds NaN.
Tensor conform(const Tensor& sample, const ValueInfo& input);

}  // namespace equant
