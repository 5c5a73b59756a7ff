#pragma once

#include "core/base/registry.h"
#include "core/calibrate/weight_scales.h"

namespace equant {

constexpr const char* kMinMax = "minmax";
constexpr const char* kPercentile = "percentile";
constexpr const char* kMse = "mse";

struct RangeQuestion {
    const TensorStatistics& statistics;
    Scheme scheme;
    Range observed;  ///< within `useful`; both hold zero
    Range useful;
    double percentile;
};

/// A way from a tensor's statistics to its range.
struct Calibrator {
    std::string name;
    bool isRival = false;        ///< the step 'choose-calibrator' tries it on the whole model
    bool needsHistogram = true;  ///< a tensor without one gets its observed range instead
    /// A pure function. It names a calibrator only if it takes another's proposal.
    std::function<Proposal(const RangeQuestion&)> propose;
};

Registry<Calibrator>& calibrators();

struct CalibrationOptions {
    std::string calibrator = kAutoCalibrator;
    double percentile = 99.999;
    /// Lets a range reach beyond a per-channel ReLU6 bound, which then costs an operator of its own.
    bool unfusedBounds = false;
    std::optional<WeightSearch> weightSearch;  ///< absent leaves the weights at min-max
    bool correctsBias = false;
};

/// Values beyond `useful` make no difference to what reads the tensor.
Proposal proposeRange(const TensorStatistics& statistics, const Scheme& scheme, const CalibrationOptions& options,
                      Range useful = Range::unbounded());

}  // namespace equant
