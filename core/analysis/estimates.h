#pragma once

// The uncertainty that comes from having only some samples.

#include "core/analysis/accuracy.h"

namespace equant {

/// Fills in the standard errors and the expected flips, and widens intervals that too few changes have left narrow.
/// `answer` is the output that holds the classes, and `ofTask` are the margins of any other task.
void addUncertainty(Accuracy& accuracy, std::span<const SampleErrors> samples, const std::string& answer,
                    std::vector<Margin> ofTask);

/// The percentage of answers that may change, `errors` standard errors above what the margins of so many samples
/// suggest. Infinite without margins.
double mostFlips(const Accuracy& accuracy, double samples, double errors);

}  // namespace equant
