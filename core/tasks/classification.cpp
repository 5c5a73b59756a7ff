#include "core/analysis/estimates.h"
#include "core/base/text.h"
#include "core/tasks/metric.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kPoints{"points", "points"};
constexpr Message kDropGoal{"drop-goal", "a top-1 drop of at most %1"};
constexpr Message kNoClasses{"goal-needs-classes",
                             "The goal limits the drop of top-1, but the model's first output holds no class scores.",
                             "State the goal as a signal-to-noise ratio."};
constexpr Message kDropGoalMissed{"drop-goal-missed",
                                  "The goal of at most %1 points was missed: the drop is %2 points.",
                                  "Lower the goal, allow more time, or give more calibration samples."};
constexpr Message kDropGoalUnmeasured{
    "goal-unmeasured",
    "The goal of at most %1 points counts as missed, since the labels or the classes give no drop to trust.",
    "Correct the labels, or leave them out to limit the disagreement with the float model."};
constexpr Message kDropUnresolved{
    "drop-unresolved",
    "The search had %1 samples, and each one is worth %2 points, so it cannot resolve a drop of %3 points.",
    "Give more samples, or state the goal as a signal-to-noise ratio."};

/// Among n samples, none may change although three in n would.
constexpr double kFewestResolved = 3;
/// Keeps the ratio of two drops finite where one is 0.
constexpr double kFloorPoints = 0.1;

Standing standingByDrop(const Measurements& measured, double bound) {
    const auto drop = estimateDrop(measured);
    if (!drop) throw Error(failure(kNoClasses));
    const double assured = drop->points + drop->error;
    // The number of samples that change their class grows with the amplitude of the noise.
    Standing standing{metrics().at(kMaxDrop).isWithin(assured, bound),
                      20 * std::log10((std::max(assured, 0.0) + kFloorPoints) / (bound + kFloorPoints))};
    const size_t samples = measured.samples.size();
    if (const double worth = 100 / double(samples); bound < kFewestResolved * worth)
        standing.doubt = note(kDropUnresolved, samples, formatDecimal(worth, 2), formatDecimal(bound, 2));
    return standing;
}

}  // namespace

Metric topOneDropMetric() {
    return {.name = kMaxDrop,
            .label = Label{"Lose at most",
                           "Points of top-1 accuracy; without labels, of agreement with the float model. Only for a "
                           "model that tells classes apart."},
            .unit = kPoints.problem,
            .decimals = 2,
            .limits = {0, 100},
            .usualBound = 1,
            .isLowerBound = false,
            .needsClasses = true,
            .phrase = kDropGoal,
            .unmeasured = kDropGoalUnmeasured,
            .missed = kDropGoalMissed,
            .figure = [](const Accuracy& accuracy) { return accuracy.drop().value_or(kUnmeasured); },
            .standing = standingByDrop};
}

}  // namespace equant
