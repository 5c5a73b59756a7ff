#pragma once

#include "core/passes/options.h"

namespace equant {

/// Another graph has been smoothed and equalized, from `before` to `after`, with the scales in `pairs`. This gives the
/// same scales to the layers of `graph` that had the same weights, so that they have the same again. Its result stays.
void followScales(Graph& graph, const Graph& before, const Graph& after, std::span<const PairInfo> pairs);

}  // namespace equant
