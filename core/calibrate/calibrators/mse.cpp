#include "core/calibrate/calibrators/distribution.h"

namespace equant {

/// Moves one end at a time, in steps of about 1%, down to a sixty-fourth of the observed range.
Range byLeastError(const Distribution& values, Range observed, const Scheme& scheme) {
    Range best = observed;
    double least = values.error(Quantizer::fit(scheme, best), 1);
    for (int sweep = 0; sweep < (scheme.symmetric ? 1 : 4); ++sweep) {
        const Range start = best;
        for (int step = 0; step <= 384; ++step) {
            const float share = std::exp2(float(-step) / 64);
            Range trial = start;
            if (scheme.symmetric) {
                trial = observed.clampedTo(Range{-share, share}.scaled(observed.magnitude()));
            } else if (sweep % 2 == 0) {
                trial.max = observed.max * share;
            } else {
                trial.min = observed.min * share;
            }
            const double error = values.error(Quantizer::fit(scheme, trial), 1);
            if (error < least) {
                least = error;
                best = trial;
            }
            if (trial == start && step > 0 && start == observed) break;
        }
    }
    return best;
}

Calibrator mseCalibrator() {
    return {
        .name = kMse, .isRival = true, .propose = [](const RangeQuestion& asked) {
            return Proposal{byLeastError({asked.statistics.histogram, asked.observed}, asked.observed, asked.scheme)};
        }};
}

}  // namespace equant
