#pragma once

// The uncertainty that comes from having only some samples.

#include "core/analysis/accuracy.h"

namespace equant {

/// Of the scores that two models give one sample's classes.
Margin marginOf(std::span<const float> expected, std::span<const float> got);

/// Fills in the standard errors and the expected flips, and widens intervals that too few changes have left narrow.
/// `answer` is the output that holds the classes.
void addUncertainty(Accuracy& accuracy, std::span<const SampleErrors> samples, const std::string& answer);

/// The percentage of answers that may change, `errors` standard errors above what the margins of so many samples
/// suggest. Infinite without margins.
double mostFlips(const Accuracy& accuracy, double samples, double errors);

}  // namespace equant
