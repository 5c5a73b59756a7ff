#pragma once

#include "core/quant/quantizer.h"

namespace equant {

/// A weight quantizer spelled out for each element, in steps from zero, so that any granularity is one plain loop.
struct WeightGrid {
    std::vector<uint32_t> scaleIndex;
    std::vector<float> lowest;
    std::vector<float> highest;
    Quantizer unit;  ///< rounds steps as the quantizer does, and leaves clamping to the caller

    WeightGrid(const Quantizer& quantizer, const Shape& shape);
    /// One value for each scale, repeated for the elements that use it.
    [[nodiscard]] std::vector<float> spread(std::span<const float> perScale) const;
};

}  // namespace equant
