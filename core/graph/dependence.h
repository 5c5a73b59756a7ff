#pragma once

#include "core/graph/graph.h"

// What a tensor's values depend on, which says whether some samples can show their range.
namespace equant {

/// The constants, and all that is computed from them alone.
NameSet fixedTensors(const Graph& graph);

/// Those that grow with a length, a position or an index, so that a longer input goes beyond any range that was seen.
NameSet growingTensors(const Graph& graph);

/// Angles, and places to sample at: their fractions count, however large they are. Each reaches back to a layer.
NameSet exactTensors(const Graph& graph);

}  // namespace equant
