#pragma once

#include "core/analysis/accuracy.h"
#include "core/goals/goal.h"

namespace equant {

/// What a planned model has to keep, where no goal covers an output.
struct Floor {
    double snrDb = 20;
    double divergence = 0.05;  ///< KL, in place of a language model's SNR
    double decisions = 80;     ///< the percentage of the float model's that stay
    double points = 1;         ///< with labels, the samples show no larger loss
};

struct Ruling {
    double missingDb = -kExactDb;  ///< by the bound that the model is furthest from
    Diagnostics reasons;           ///< one for each bound that is missed or not shown

    [[nodiscard]] bool isMet() const { return reasons.empty(); }
};

/// On the bounds of accuracy. A goal that the samples cannot show is not met.
Ruling ruleOn(const Accuracy& accuracy, const Goal& goal, const std::optional<Floor>& floor, const Prospect& prospect);
inline Ruling ruleOn(const Accuracy& accuracy, const Goal& goal, const std::optional<Floor>& floor = {}) {
    return ruleOn(accuracy, goal, floor, {double(accuracy.samples)});
}

}  // namespace equant
