#include "core/analysis/estimates.h"

#include "core/base/text.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace equant {
namespace {

/// Among n samples, none may change although three in n would.
constexpr double kUnseenChanges = 3;

/// How many of the smallest margins show how densely they lie near 0.
double nearestOf(double samples) { return std::max(std::sqrt(samples), 3.0); }

/// That of a ratio of two sums over the samples.
double snrErrorOf(std::span<const SampleErrors> samples, size_t output) {
    std::vector<size_t> outliers;
    const Deviation total = typicalDeviation(samples, output, &outliers);
    const double ratio = total.noise / total.signal;
    if (samples.size() < 2 || !std::isnormal(ratio)) return 0;
    double squares = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
        const Deviation& own = samples[i].outputs[output].amounts;
        if (!contains(outliers, i)) squares += std::pow(own.noise - ratio * own.signal, 2);
    }
    const auto count = double(samples.size());
    return 10 / std::numbers::ln10 * std::sqrt(squares * count / (count - 1)) / total.noise;
}

/// An answer flips where the noise is larger than its margin, and runs against it.
std::optional<double> expectedFlipsAmong(std::vector<Margin> margins) {
    const auto count = double(margins.size());
    const auto nearest = size_t(nearestOf(count));
    if (margins.size() < 2 * nearest) return {};
    std::ranges::sort(margins, {}, &Margin::lead);
    double shift = 0;
    for (const Margin& margin : margins) shift += std::abs(margin.shift) / count;
    const double density = double(nearest) / count / std::max(margins[nearest - 1].lead, 1e-9);
    return std::min(100 * density * shift / 2, 100.0);
}

/// Nearly all the noise of probabilities comes from samples near a decision, and a few samples may hold none of those.
double snrNearDecisions(const std::vector<Margin>& margins) {
    constexpr double kNear = 2;
    constexpr double kSlope = 0.2;
    const auto count = double(margins.size());
    double squares = 0;
    double near = 1;
    for (const Margin& margin : margins) {
        squares += margin.shift * margin.shift / count;
        near += margin.lead < kNear ? 1 : 0;
    }
    return -10 * std::log10(near / count * 2 * kSlope * kSlope * squares + 1e-20);
}

void widenIntervals(Accuracy& accuracy) {
    if (!accuracy.task || accuracy.worstSnrDb() >= kExactDb) return;
    const auto count = double(accuracy.samples);
    const double unseen = std::min({100 * kUnseenChanges / count, mostFlips(accuracy, count, 2), 100.0});
    for (Figure& figure : accuracy.task->figures) {
        if (figure.interval.empty() || figure.unit != "%" ||
            (figure.error > 0 && accuracy.task->name != kClassification))
            continue;
        const double change = figure.quantized - figure.ofFloat;
        const double room = figure.isLoss ? unseen : std::min(unseen, 100 - figure.quantized);
        figure.interval = {std::min(figure.interval[0], change - std::min(unseen, figure.quantized)),
                           std::max(figure.interval[1], change + room)};
    }
}

}  // namespace

double mostFlips(const Accuracy& accuracy, double samples, double errors) {
    if (!accuracy.expectedFlips) return std::numeric_limits<double>::infinity();
    return *accuracy.expectedFlips * std::exp(errors / std::sqrt(nearestOf(samples)));
}

void addUncertainty(Accuracy& accuracy, std::span<const SampleErrors> samples, const std::string& answer,
                    std::vector<Margin> ofTask) {
    std::vector<Margin> margins;
    double changed = 0;
    for (const SampleErrors& errors : samples) {
        if (errors.margin && std::isfinite(errors.margin->shift)) margins.push_back(*errors.margin);
        const SampleChange& sample = errors.change;
        const auto truth = accuracy.top1 && accuracy.labelDoubts.empty() ? sample.label : sample.floatClass;
        changed += (sample.floatClass == truth) != (sample.quantizedClass == truth) ? 1 : 0;
    }
    for (size_t i = 0; i < accuracy.outputs.size(); ++i) {
        OutputError& output = accuracy.outputs[i];
        if (std::isnan(output.snrDb)) continue;
        output.snrError = snrErrorOf(samples, i);
        if (output.name == answer && !margins.empty() && margins[0].isOfProbabilities)
            output.snrError = std::max(output.snrError, (output.snrDb - snrNearDecisions(margins)) / 2);
    }
    accuracy.expectedFlips = expectedFlipsAmong(std::move(accuracy.goalFigure() != nullptr ? ofTask : margins));
    widenIntervals(accuracy);
    // Only the samples on which the two models differ add to the variance.
    const Figure* figure = accuracy.goalFigure();
    accuracy.dropError = figure != nullptr ? std::abs(figure->asDrop(figure->error))
                                           : 100 * std::sqrt(changed) / double(std::max<size_t>(samples.size(), 1));
}

}  // namespace equant
