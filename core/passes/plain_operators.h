#pragma once

#include "core/graph/graph.h"

// Each returns whether the graph had anything of its kind.

namespace equant {

/// Writes ONNX Runtime's fused layers, and an Einsum that is a plain product with weights, as standard layers.
bool spellOutFusedLayers(Graph& graph);

/// Has a model that computes in float16 compute in float32. Its inputs and outputs keep their types.
bool widenHalfPrecision(Graph& graph);

}  // namespace equant
