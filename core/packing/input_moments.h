#pragma once

#include "core/base/context.h"
#include "core/graph/tensor.h"
#include "core/train/autodiff/matrix.h"

#include <optional>

namespace equant {

/// What the samples show of a matrix layer's input.
struct InputMoments {
    std::vector<float> sizes;  ///< of each channel, where all tokens count alike
    /// The rest is for compensating errors, and may be empty. The channels by rising energy.
    std::vector<uint32_t> order;
    std::vector<float> lower;  ///< in that order, L of XᵀX = L D Lᵀ
    std::vector<float> costs;  ///< D, by channel: what its rounding error costs once the others have made up for it

    /// Nothing if there are no tokens, or some are not finite.
    static std::optional<InputMoments> of(std::span<const Tensor> inputs, bool compensates, const Context& context);

    /// What to multiply each channel by, so that the errors in the product are least. That makes the weights of strong
    /// channels finer, and evens out the input for a kernel that rounds it. `weightSizes` are by channel too.
    [[nodiscard]] std::vector<float> factorsFor(std::span<const float> weightSizes, bool weightsAreCoarse) const;
};

}  // namespace equant
