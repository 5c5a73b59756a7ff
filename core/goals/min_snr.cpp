#include "core/analysis/estimates.h"
#include "core/base/text.h"
#include "core/goals/metric.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kSnrGoal{"snr-goal", "at least %1 dB"};
constexpr Message kSnrGoalMissed{"snr-goal-missed", "The goal of %1 dB was missed: the worst output keeps %2 dB.",
                                 "Lower the goal, allow more time, or give more calibration samples."};
constexpr Message kSnrGoalUnmeasured{
    "goal-unmeasured", "The goal of %1 dB counts as missed, since there is no such figure for the outputs.",
    "For a model that gives only classes, limit the drop instead."};
constexpr Message kGoalUncertain{
    "goal-uncertain", "The search had %1 samples, which pin the result down only to ±%2 dB (one standard error).",
    "With more samples it can widen less, and is surer to hold on new data."};

/// The search leaves two standard errors of room, which from here on is a whole decibel.
constexpr double kNoticeableErrorDb = 0.5;

Standing standingBySnr(const Measurements& measured, double bound) {
    const SnrEstimate snr = estimateSnr(measured);
    // A variant that cannot be measured is as far from the goal as any can be.
    Standing standing{snr.assuredDb >= bound,
                      std::isnan(snr.db) ? kExactDb : bound - std::min(snr.db - snr.error, snr.heldOutDb)};
    if (snr.error > kNoticeableErrorDb)
        standing.doubt = note(kGoalUncertain, measured.samples.size(), formatDecimal(snr.error));
    return standing;
}

}  // namespace

Metric snrMetric() {
    return {.name = kMinSnr,
            .label = Label{"Keep at least", "The signal-to-noise ratio of the worst output, against the float model."},
            .unit = "dB",
            .limits = Limits::finite(),
            .usualBound = 20,
            .phrase = kSnrGoal,
            .unmeasured = kSnrGoalUnmeasured,
            .missed = kSnrGoalMissed,
            .figure = &Accuracy::worstSnrDb,
            .standing = standingBySnr};
}

}  // namespace equant
