#include "core/analysis/estimates.h"
#include "core/base/text.h"
#include "core/goals/metric.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kPoints{"points", "points"};
constexpr Message kDropGoal{"drop-goal", "a drop of at most %1"};
constexpr Message kNoClasses{"goal-needs-classes",
                             "The goal limits the drop of the task's metric, but the model's task is not known.",
                             "Name it with --task, or state the goal as a signal-to-noise ratio."};
constexpr Message kNoFloatFigure{
    "goal-needs-labels", "The goal limits the drop of %1, but without labels the float model has no such figure.",
    "Give labels, or state the goal as a signal-to-noise ratio with --min-snr."};
constexpr Message kDropGoalMissed{"drop-goal-missed",
                                  "The goal of at most %1 points was missed: the drop is %2 points.",
                                  "Lower the goal, allow more time, or give more calibration samples."};
constexpr Message kDropGoalUnmeasured{
    "goal-unmeasured", "The goal of at most %1 points counts as missed, since there is no measured drop to trust.",
    "Correct the labels, or leave them out to limit the disagreement with the float model."};
constexpr Message kDropUnresolved{
    "drop-unresolved",
    "The search had %1 samples, and each one is worth %2 points, so it cannot resolve a drop of %3 points.",
    "Give more samples, or state the goal as a signal-to-noise ratio."};

/// Among n samples, none may change although three in n would.
constexpr double kFewestResolved = 3;
/// In standard errors: the drop stays below the bound nine times in ten.
constexpr double kDropMargin = 1.28;
/// Of the bound. With very few samples, a larger margin would widen the whole model; a note then says that they are too
/// few.
constexpr double kLargestDropMargin = 0.5;
/// Keeps the ratio of two drops finite where one is 0.
constexpr double kFloorPoints = 0.1;

Standing standingByDrop(const Measurements& measured, double bound) {
    const auto drop = estimateDrop(measured);
    const Figure* figure = measured.accuracy.goalFigure();
    if (!drop) throw Error(figure != nullptr ? failure(kNoFloatFigure, figure->metric) : failure(kNoClasses));

    const bool isDrawn = figure != nullptr && !measured.accuracy.evaluator;
    if (isDrawn && !measured.accuracy.labelDoubts.empty()) throw Error(measured.accuracy.labelDoubts[0].asError());
    // A gain is luck. The spread of the change grows steadily with the damage, so it keeps a lucky draw from passing.
    const double assured =
        isDrawn ? std::max(drop->points, 0.0) + std::min(kDropMargin * drop->error, kLargestDropMargin * bound)
                : drop->points + drop->error;
    const double floor = measured.accuracy.evaluator ? kFloorPoints * bound + 1e-9 : kFloorPoints;
    // The number of answers that change grows with the amplitude of the noise.
    Standing standing{metrics().at(kMaxDrop).isWithin(assured, bound),
                      20 * std::log10((std::max(assured, 0.0) + floor) / (bound + floor))};
    if (figure != nullptr) return standing;
    const size_t samples = measured.samples.size();
    if (const double worth = 100 / double(samples); bound < kFewestResolved * worth)
        standing.doubt = note(kDropUnresolved, samples, formatDecimal(worth, 2), formatDecimal(bound, 2));
    return standing;
}

}  // namespace

Metric dropMetric() {
    return {
        .name = kMaxDrop,
        .label =
            Label{
                "Lose at most",
                "In the task's metric: points of top-1, mAP, mIoU or an error rate, dB of PSNR or SI-SNR, per cent of "
                "perplexity, or the evaluator's own unit. Without labels, the float model's answers serve as labels."},
        .unit = kPoints.problem,
        .decimals = 2,
        .limits = {0, Limits::kNone, false, true},
        .usualBound = 1,
        .isLowerBound = false,
        .needsTask = true,
        .phrase = kDropGoal,
        .unmeasured = kDropGoalUnmeasured,
        .missed = kDropGoalMissed,
        .figure = [](const Accuracy& accuracy) { return accuracy.drop().value_or(kUnmeasured); },
        .standing = standingByDrop};
}

}  // namespace equant
