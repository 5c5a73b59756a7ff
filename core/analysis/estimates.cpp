#include "core/analysis/estimates.h"
#include "core/base/text.h"

#include <cmath>
#include <numbers>

namespace equant {
namespace {

/// New samples differ from these by about 1.4 standard errors, and were not calibrated on.
constexpr double kSnrMargin = 2;
/// With very few samples, a larger margin would widen the whole model.
constexpr double kLargestMarginDb = 3;

struct OutputEstimate {
    double db = kUnmeasured;
    double error = 0;

    [[nodiscard]] double assuredDb() const { return db - std::min(kSnrMargin * error, kLargestMarginDb); }
};

/// The standard error is that of a ratio of two sums over the samples.
OutputEstimate estimateOutput(std::span<const SampleErrors> samples, size_t output) {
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

}  // namespace

SnrEstimate estimateSnr(const Measurements& measured) {
    const auto& [accuracy, samples, firstHeldOut] = measured;
    SnrEstimate worst{.db = accuracy.worstSnrDb()};
    for (size_t output = 0; output < accuracy.outputs.size() && !std::isnan(worst.db); ++output) {
        const OutputEstimate estimate = estimateOutput(samples, output);
        if (estimate.db == worst.db) worst.error = estimate.error;
        worst.heldOutDb = std::fmin(worst.heldOutDb, estimateOutput(samples.subspan(firstHeldOut), output).db);
        worst.assuredDb = std::fmin(worst.assuredDb, std::fmin(estimate.assuredDb(), worst.heldOutDb));
    }
    return worst;
}

std::optional<DropEstimate> estimateDrop(const Measurements& measured) {
    if (const Figure* figure = measured.accuracy.goalFigure()) {
        if (std::isnan(figure->ofFloat)) return {};
        // A variant that has no figure is as far from the goal as any can be.
        return DropEstimate{std::fmin(figure->drop(), 1e9), std::abs(figure->asDrop(figure->error))};
    }
    if (!measured.accuracy.agreement) return {};
    const bool usesLabels = measured.accuracy.top1 && measured.accuracy.labelDoubts.empty();
    double lost = 0;
    double won = 0;
    for (const SampleErrors& errors : measured.samples) {
        const SampleChange& sample = errors.change;
        const auto truth = usesLabels ? sample.label : sample.floatClass;
        lost += sample.floatClass == truth && sample.quantizedClass != truth ? 1 : 0;
        won += sample.floatClass != truth && sample.quantizedClass == truth ? 1 : 0;
    }
    const auto count = double(measured.samples.size());
    // Only the samples on which the two models differ add to the variance.
    return DropEstimate{100 * (lost - won) / count, 100 * std::sqrt(lost + won) / count};
}

}  // namespace equant
