#pragma once

#include "core/runtime/runtime.h"

namespace equant {

/// Reads the trace that ONNX Runtime's profiler has written of several runs. `kernels` are the optimized graph's nodes.
std::vector<KernelTime> readOrtProfile(const Path& trace, const std::vector<Node>& kernels);

}  // namespace equant
