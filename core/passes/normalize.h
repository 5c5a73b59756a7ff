#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Brings a float model into the form that every other pass expects, without changing its result: opset 13 or later,
/// constants folded, plain Gemm nodes, parameters that each layer owns, and BatchNorm, biases and padding in the
/// layers.
void normalize(Graph& graph);

/// Gives each layer a weight and a bias that no other node reads. The copies share their elements.
void unshareParameters(Graph& graph);

}  // namespace equant
