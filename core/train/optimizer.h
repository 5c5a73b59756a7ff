#pragma once

#include "core/train/options.h"

#include <vector>

namespace equant {

/// Numbers that training changes, with what the optimizer remembers about them.
struct Variable {
    std::vector<float> values;
    /// How far Adam moves each at a rate of 1. Folded layers have channels of very different sizes, and one absolute
    /// rate would wreck some and freeze others. 0 holds a value in place, under SGD too.
    std::vector<float> reach;
    std::vector<float> gradient = std::vector<float>(values.size());
    std::vector<float> momentum = std::vector<float>(values.size());
    std::vector<float> variance = std::vector<float>(values.size());

    static Variable zeros(size_t count, float reach) { return {std::vector<float>(count), std::vector(count, reach)}; }
};

struct Optimizer {
    OptimizerKind kind = OptimizerKind::Adam;
    double learningRate = 0;
    double momentum = 0.9;
    Schedule schedule = Schedule::Cosine;
    size_t steps = 1;

    /// A schedule that decays also rises during the first fiftieth of the steps.
    [[nodiscard]] double rateAt(size_t step) const;
    /// Moves a variable against its gradient. Steps count from 0.
    void apply(Variable& variable, size_t step) const;
};

}  // namespace equant
