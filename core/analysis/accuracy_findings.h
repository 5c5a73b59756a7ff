#pragma once

#include "core/analysis/accuracy.h"

namespace equant {

/// What a reader has to know to trust the figures: what was not measured and why, outliers, and doubts about the
/// labels.
Diagnostics caveatsOf(const Accuracy& accuracy, bool hasLabels);
/// Says if the task's figure has no labels behind it, or too few samples to tell its drop from `bound`.
Diagnostics taskCaveatsOf(const Accuracy& accuracy, double bound);

/// The usual line between a quantized model that is as good as its source and one that is not.
constexpr double kNoticeablePoints = 1;

}  // namespace equant
