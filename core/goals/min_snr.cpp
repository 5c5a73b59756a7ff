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

Standing standingBySnr(const Accuracy& accuracy, double bound, const Prospect& prospect) {
    // A variant that cannot be measured is as far from the goal as any can be.
    if (std::isnan(accuracy.worstSnrDb())) return {false, kExactDb};
    // Few samples know their own spread badly, much as in Student's t.
    const double errors = 2 + 5 / prospect.samples + prospect.spare;
    double assured = kExactDb;
    for (const OutputError& output : accuracy.outputs) {
        const double error = output.snrError * std::sqrt(double(accuracy.samples) / prospect.samples);
        assured = std::fmin(assured, output.snrDb - errors * std::max(error, 3 / prospect.samples));
    }
    return {assured >= bound, bound - assured};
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
