#pragma once

#include "core/calibrate/weight_scales.h"

namespace equant {

struct CalibrationOptions {
    Calibrator calibrator = Calibrator::Auto;
    double percentile = 99.999;
    /// Lets a range reach beyond a per-channel ReLU6 bound, which then costs an operator of its own.
    bool unfusedBounds = false;
    std::optional<WeightSearch> weightSearch;  ///< absent leaves the weights at min-max
    bool correctsBias = false;
};

/// A pure function of the statistics. Values beyond `useful` make no difference to what reads the tensor.
Proposal proposeRange(const TensorStatistics& statistics, const Scheme& scheme, const CalibrationOptions& options,
                      Range useful = Range::unbounded());

}  // namespace equant
