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

/// In standard errors: the drop stays below the bound 19 times in 20.
constexpr double kDropMargin = 1.65;
/// Keeps the ratio of two drops finite where one is 0.
constexpr double kFloorPoints = 0.1;

void checkDrop(const Accuracy& accuracy) {
    const Figure* figure = accuracy.goalFigure();
    if (figure == nullptr && !accuracy.agreement) throw Error(failure(kNoClasses));
    if (figure == nullptr || accuracy.evaluator) return;
    if (std::isnan(figure->ofFloat)) throw Error(failure(kNoFloatFigure, figure->metric));
    if (!accuracy.labelDoubts.empty()) throw Error(accuracy.labelDoubts[0].asError());
}

double assuredDrop(const Accuracy& accuracy, double drop, const Prospect& prospect) {
    if (accuracy.evaluator || accuracy.worstSnrDb() >= kExactDb) return drop;
    // A gain is luck.
    drop = std::max(drop, 0.0);
    const double errors = kDropMargin + prospect.spare;
    const double error = accuracy.dropError * std::sqrt(double(accuracy.samples) / prospect.samples);
    const Figure* figure = accuracy.goalFigure();
    const double byMargins = std::max(drop, mostFlips(accuracy, prospect.samples, errors));
    if (figure != nullptr && (error > 0 || figure->unit != "%" || prospect.spare > 0))
        return std::min(drop + errors * error, byMargins);
    // The upper end for a count of changes, which is not 0 where none was seen.
    const double half = errors * 50 / prospect.samples;
    return std::min(drop + errors * (std::hypot(error, half) + half), byMargins);
}

Standing standingByDrop(const Accuracy& accuracy, double bound, const Prospect& prospect) {
    // Labels in doubt give no verdict, but the planner can go by the float model's classes.
    const auto drop =
        !accuracy.drop() && prospect.spare > 0 && accuracy.agreement ? 100 - *accuracy.agreement : accuracy.drop();
    if (!drop) return {false, kExactDb};
    const double assured = assuredDrop(accuracy, *drop, prospect);
    const double floor = kFloorPoints * (accuracy.evaluator ? bound + 1e-8 : 1);
    // The number of answers that change grows with the amplitude of the noise.
    return {metrics().at(kMaxDrop).isWithin(assured, bound),
            20 * std::log10((std::max(assured, 0.0) + floor) / (bound + floor))};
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
        .standing = standingByDrop,
        .check = checkDrop};
}

}  // namespace equant
