#pragma once

#include "core/base/context.h"

#include <span>

namespace equant {

/// `matrix` has rows of `size` elements. Replaces the lower triangle of its first `size` rows, H, by L with L Lᵀ = H,
/// and each further row r by L⁻¹ r. Returns false if H is not positive definite.
bool factorize(std::span<float> matrix, size_t size, const Context& context);

}  // namespace equant
