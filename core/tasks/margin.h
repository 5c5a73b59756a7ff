#pragma once

#include <span>

namespace equant {

/// Between the float model's two likeliest choices, in the unit of their scores.
struct Margin {
    double lead = 0;
    double shift = 0;  ///< what the other model adds to it
    bool isOfProbabilities = false;
};

/// Of the scores that two models give the choices of one decision. There are at least two.
Margin marginOf(std::span<const float> expected, std::span<const float> got);

}  // namespace equant
