#include "core/calibrate/calibrators/distribution.h"

namespace equant {
namespace {

/// Samples that were not seen reach further, and the largest values tend to carry the signal. So where Auto weighs
/// proposals, clipping counts more than its plain squared error.
double clipCostFor(const Scheme& scheme) { return bitsOf(scheme.precision) > 4 ? 8 : 1.5; }

/// One of sixteen bits: there, a value that is clipped costs more than a bit that is never used.
constexpr float kWideHeadroom = 2;

/// Where one value passes the range, its neighbours mostly do too.
constexpr double kOvershootCluster = 3;

/// The squared error that as many samples again would add by passing `range`, where they can.
double unseenError(const TensorStatistics& statistics, std::span<const Range> tails, Range range, Range limits) {
    const auto beyond = [](double room, double tail) {
        return room < 12 * tail ? 2 * tail * tail * std::exp(-std::max(room, 0.0) / tail) : 0;
    };
    double error = 0;
    for (size_t c = 0; c < tails.size(); ++c) {
        const Range seen = statistics.channels[c].range;
        error += beyond(range.max - seen.max, tails[c].max) - beyond(limits.max - seen.max, tails[c].max);
        error += beyond(seen.min - range.min, tails[c].min) - beyond(seen.min - limits.min, tails[c].min);
    }
    return error;
}

/// Widens each end for as long as that saves more on unseen samples than it adds in rounding.
Range withHeadroom(const TensorStatistics& statistics, const Distribution& values, const Scheme& scheme, Range range,
                   Range limits) {
    std::vector<Range> tails;
    for (size_t c = 0; c < statistics.channels.size(); ++c) tails.push_back(statistics.tailScales(c));
    const auto cost = [&](Range trial) {
        return values.error(Quantizer::fit(scheme, trial), clipCostFor(scheme)) +
               kOvershootCluster * unseenError(statistics, tails, trial, limits);
    };
    double least = cost(range);
    for (float Range::* end : {&Range::max, &Range::min}) {
        for (int step = 0; step < 24; ++step) {
            Range trial = range;
            trial.*end *= 1.04F;
            trial = trial.clampedTo(limits);
            const double error = cost(trial);
            if (error >= least) break;
            least = error;
            range = trial;
        }
    }
    return range;
}

Proposal bestOfOthers(const RangeQuestion& asked) {
    const auto& [statistics, scheme, observed, useful, percentile] = asked;
    if (scheme.precision == Precision::Int16) return {observed.scaled(kWideHeadroom).clampedTo(useful), kMinMax};
    if (scheme.precision == Precision::Float8 || statistics.histogram.counts.empty()) return {observed, kMinMax};
    const Distribution values(statistics.histogram, observed);
    const std::array proposals{
        Proposal{observed, kMinMax},
        Proposal{byPercentile(values, observed, statistics.histogram.width(), percentile), kPercentile},
        Proposal{byLeastError(values, observed, scheme), kMse}};
    Proposal best = std::ranges::min(proposals, {}, [&](const Proposal& proposal) {
        return values.error(Quantizer::fit(asked.scheme, proposal.range), clipCostFor(asked.scheme));
    });
    best.range = withHeadroom(statistics, values, scheme, best.range, useful).withZero();
    return best;
}

}  // namespace

Calibrator automaticCalibrator() { return {.name = kAutoCalibrator, .needsHistogram = false, .propose = bestOfOthers}; }

}  // namespace equant
