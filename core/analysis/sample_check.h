#pragma once

#include "core/data/samples/samples.h"

namespace equant {

/// A warning if there are too few samples to calibrate well.
Diagnostics checkSampleCount(size_t samples);
/// Finds blank samples, repeated ones and outliers, and adds what was passed over when the data was opened.
Diagnostics checkSamples(const Samples& samples, const Context& context);
/// How many of `samples` hold the same values as one of `others`. Blank ones do not count, unless all are.
size_t countShared(const Samples& samples, const Samples& others, const Context& context);

}  // namespace equant
