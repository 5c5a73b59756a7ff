#pragma once

#include "core/quant/quantizer.h"

namespace equant {

/// A weight quantizer spelled out for each element, in steps from zero, so that any granularity is one plain loop.
struct WeightGrid {
    std::vector<uint32_t> scaleIndex;
    std::vector<float> lowest;
    std::vector<float> highest;
    std::vector<uint32_t> partner;  ///< with whom each weight shares a bound, or itself; empty without bounded pairs
    Quantizer unit;                 ///< rounds steps as the quantizer does, and leaves clamping to the caller

    WeightGrid(const Quantizer& quantizer, const Shape& shape);
    /// Brings weights that are given in steps within the bound of their pairs.
    void boundPairs(std::span<float> steps) const;
    /// One value for each scale, repeated for the elements that use it.
    [[nodiscard]] std::vector<float> spread(std::span<const float> perScale) const;
};

}  // namespace equant
