#include "core/calibrate/calibrators/distribution.h"

namespace equant {

Range byPercentile(const Distribution& values, Range observed, double binWidth, double percentile) {
    const double share = 1 - percentile / 100;
    return Range{float(values.tail(share, false) - binWidth / 2), float(values.tail(share, true) + binWidth / 2)}
        .clampedTo(observed);
}

Calibrator percentileCalibrator() {
    return {.name = kPercentile, .isRival = true, .propose = [](const RangeQuestion& asked) {
                const Histogram& histogram = asked.statistics.histogram;
                const Distribution values(histogram, asked.observed);
                return Proposal{byPercentile(values, asked.observed, histogram.width(), asked.percentile).withZero()};
            }};
}

}  // namespace equant
