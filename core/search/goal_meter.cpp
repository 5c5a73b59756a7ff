#include "core/search/goal_meter.h"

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
    double db = 0;
    double error = 0;
};

/// The standard error is that of a ratio of two sums over the batches.
SnrEstimate estimateSnr(const std::vector<const BatchErrors*>& batches, size_t output) {
    Deviation total;
    for (const BatchErrors* batch : batches) total.merge(batch->outputs[output]);
    const double ratio = total.noise / total.signal;
    if (batches.size() < 2 || !std::isnormal(ratio)) return {total.snrDb()};
    double squares = 0;
    for (const BatchErrors* batch : batches)
        squares += std::pow(batch->outputs[output].noise - ratio * batch->outputs[output].signal, 2);
    const auto count = double(batches.size());
    return {total.snrDb(), 10 / std::numbers::ln10 * std::sqrt(squares * count / (count - 1)) / total.noise};
}

double assuredDb(const SnrEstimate& estimate) {
    return estimate.db - std::min(kSnrMargin * estimate.error, kLargestMarginDb);
}

std::vector<SnrEstimate> estimateOutputs(const std::vector<const BatchErrors*>& batches) {
    std::vector<SnrEstimate> estimates;
    estimates.reserve(batches[0]->outputs.size());
    for (size_t output = 0; output < batches[0]->outputs.size(); ++output)
        estimates.push_back(estimateSnr(batches, output));
    return estimates;
}

void measureDrop(TradeOff& point, const std::vector<BatchErrors>& batches) {
    double count = 0;
    double lost = 0;
    double won = 0;
    for (const BatchErrors& batch : batches) {
        for (const SampleChange& sample : batch.samples) {
            if (!sample.floatClass) return;
            const auto truth = sample.label ? sample.label : sample.floatClass;
            ++count;
            lost += sample.floatClass == truth && sample.quantizedClass != truth ? 1 : 0;
            won += sample.floatClass != truth && sample.quantizedClass == truth ? 1 : 0;
        }
    }
    if (count == 0) return;
    point.drop = 100 * (lost - won) / count;
    // Only the samples on which the two models differ add to the variance.
    point.dropError = 100 * std::sqrt(lost + won) / count;
}

}  // namespace

void GoalMeter::measure(TradeOff& point, const Session& model, const Context& context) const {
    const std::vector<BatchErrors> batches = reference.errorsOf(model, context);
    std::vector<const BatchErrors*> all;
    std::vector<const BatchErrors*> heldOut;
    for (size_t i = 0; i < batches.size(); ++i) {
        all.push_back(&batches[i]);
        if ((i + 1) * reference.samples().size() > firstHeldOut * batches.size()) heldOut.push_back(&batches[i]);
    }
    const std::vector<SnrEstimate> outputs = estimateOutputs(all);
    const SnrEstimate worst = std::ranges::min(outputs, {}, &SnrEstimate::db);
    point.snrDb = worst.db;
    point.snrError = worst.error;
    point.heldOutSnrDb = std::ranges::min(estimateOutputs(heldOut), {}, &SnrEstimate::db).db;
    measureDrop(point, batches);
    if (goal.maxDrop && !point.drop) throw Error(failure(kNoClasses));
    const double assured = std::min(assuredDb(std::ranges::min(outputs, {}, assuredDb)), point.heldOutSnrDb);
    point.meetsGoal = goal.isMetBy(assured, point.drop.value_or(0) + point.dropError);
}

}  // namespace equant
