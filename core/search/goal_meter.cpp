#include "core/search/goal_meter.h"

#include "core/base/text.h"

#include <cmath>
#include <numbers>

namespace equant {
namespace {

constexpr Message kNoClasses{"goal-needs-classes",
                             "The goal limits the drop of top-1, but the model's first output holds no class scores.",
                             "State the goal as a signal-to-noise ratio, with --min-snr."};

/// New samples differ from these by about 1.4 standard errors, and were not calibrated on.
constexpr double kSnrMargin = 2;
constexpr double kLargestMarginDb = 3;

struct SnrEstimate {
    double db = kUnmeasured;
    double error = 0;

    [[nodiscard]] double assuredDb() const { return db - std::min(kSnrMargin * error, kLargestMarginDb); }
};

/// The standard error is that of a ratio of two sums over the samples.
SnrEstimate estimateSnr(std::span<const SampleErrors> samples, size_t output) {
    std::vector<size_t> outliers;
    const Deviation total = typicalDeviation(samples, output, &outliers);
    const double ratio = total.noise / total.signal;
    if (samples.size() < 2 || !std::isnormal(ratio)) return {total.snrDb()};
    double squares = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
        const Deviation& own = samples[i].outputs[output].amounts;
        if (!contains(outliers, i)) squares += std::pow(own.noise - ratio * own.signal, 2);
    }
    const auto count = double(samples.size());
    return {total.snrDb(), 10 / std::numbers::ln10 * std::sqrt(squares * count / (count - 1)) / total.noise};
}

/// Without trusted labels, the float model's classes serve as such.
void measureDrop(TradeOff& point, const std::vector<SampleErrors>& samples, bool usesLabels) {
    double lost = 0;
    double won = 0;
    for (const auto& [outputs, sample, classes] : samples) {
        const auto truth = usesLabels ? sample.label : sample.floatClass;
        lost += sample.floatClass == truth && sample.quantizedClass != truth ? 1 : 0;
        won += sample.floatClass != truth && sample.quantizedClass == truth ? 1 : 0;
    }
    point.drop = 100 * (lost - won) / double(samples.size());
    // Only the samples on which the two models differ add to the variance.
    point.dropError = 100 * std::sqrt(lost + won) / double(samples.size());
}

}  // namespace

void GoalMeter::measure(TradeOff& point, const Session& model, const Context& context) const {
    const std::vector<SampleErrors> samples = reference.errorsOf(model, context);
    const Accuracy accuracy = reference.accuracyFrom(samples);
    point.snrDb = accuracy.worstSnrDb();
    point.heldOutSnrDb = kUnmeasured;
    double assured = kUnmeasured;
    for (size_t output = 0; output < accuracy.outputs.size() && !std::isnan(point.snrDb); ++output) {
        const SnrEstimate estimate = estimateSnr(samples, output);
        if (estimate.db == point.snrDb) point.snrError = estimate.error;
        point.heldOutSnrDb =
            std::fmin(point.heldOutSnrDb, estimateSnr(std::span(samples).subspan(firstHeldOut), output).db);
        assured = std::fmin(assured, std::fmin(estimate.assuredDb(), point.heldOutSnrDb));
    }
    if (accuracy.agreement) measureDrop(point, samples, accuracy.top1 && accuracy.labelDoubts.empty());
    if (goal.maxDrop && !point.drop) throw Error(failure(kNoClasses));
    point.meetsGoal = goal.isMetBy(assured, point.drop.value_or(0) + point.dropError);
}

}  // namespace equant
