#pragma once

#include "core/runtime/session.h"

namespace equant {

/// Where a model's answer for a sample stands, if it is a class.
struct ClassOutput {
    std::string name;        ///< empty if the model has none
    bool isCertain = false;  ///< otherwise only its shape suggests it
    bool isPicked = false;   ///< it holds the class itself, and not a score for each

    static ClassOutput of(const Graph& graph, bool hasLabels);
    /// The class of each row; empty if the results do not have that shape.
    [[nodiscard]] std::vector<int64_t> classesIn(const Feed& results) const;
};

/// Scores that add up to 1 stay as they are, and others are taken for logits.
std::vector<double> probabilitiesOf(std::span<const float> scores);

}  // namespace equant
