#pragma once

#include "core/analysis/accuracy.h"

namespace equant {

/// What a reader has to know to trust the figures: what was not measured and why, outliers, and doubts about the
/// labels.
Diagnostics caveatsOf(const Accuracy& accuracy, bool hasLabels);

}  // namespace equant
