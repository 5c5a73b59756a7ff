#pragma once

#include <cstddef>

namespace equant {

/// Eight floats that are computed side by side, for sums over long runs. Under `omp simd`, g++ 12 keeps such sums in
/// memory, and each step then waits for the last.
using Lanes [[gnu::vector_size(32)]] = float;
constexpr size_t kLanes = sizeof(Lanes) / sizeof(float);

}  // namespace equant
