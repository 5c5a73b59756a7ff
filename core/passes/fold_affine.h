#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Before: layer → BatchNormalization, or Add, Sub, Mul or Div by a constant for each channel. After: the layer alone,
/// with `W' = a·W` and `b' = a·b + c`. A MatMul with a matrix input becomes a Gemm to take the bias.
/// Each layer must own its parameters.
void foldAffine(Graph& graph);

}  // namespace equant
