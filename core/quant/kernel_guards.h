#pragma once

#include "core/quant/plan.h"

namespace equant {

/// ONNX Runtime picks its kernels by the pattern of nodes around an operator. This breaks the patterns in a lowered
/// graph that would give a node another kernel than the plan means.
void guardKernels(Graph& lowered, const Plan& plan, const Target& target, NameSource& names);

}  // namespace equant
