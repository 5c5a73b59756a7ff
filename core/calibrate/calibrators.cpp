#include "core/calibrate/calibrators.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

/// The bins that hold values, with running sums from which the cost of any clipping follows at once.
class Distribution {
public:
    Distribution(const Histogram& histogram, Range limits) : m_zeros(double(histogram.zeros)) {
        for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
            if (histogram.counts[bin] == 0) continue;
            const double value = std::clamp(histogram.centre(bin), double(limits.min), double(limits.max));
            const auto count = double(histogram.counts[bin]);
            const Moments& before = m_running.back();
            m_running.push_back(
                {before.count + count, before.sum + count * value, before.squares + count * value * value});
            m_values.push_back(value);
        }
    }

    /// Squared error: clipping, times `clipCost`, plus rounding noise, which zeros are spared.
    [[nodiscard]] double error(const Quantizer& quantizer, double clipCost) const {
        const Range range = quantizer.range();
        const Moments& below = m_running[std::ranges::lower_bound(m_values, range.min) - m_values.begin()];
        const Moments& upTo = m_running[std::ranges::upper_bound(m_values, range.max) - m_values.begin()];
        const Moments& all = m_running.back();
        const Moments above{all.count - upTo.count, all.sum - upTo.sum, all.squares - upTo.squares};
        const double rounding = (upTo.count - below.count) * std::pow(quantizer.scales[0], 2) / 12;
        return clipCost * (below.squaredDistance(range.min) + above.squaredDistance(range.max)) + rounding;
    }

    /// The value that has `share` of all values, zeros included, beyond it on the given side.
    [[nodiscard]] double tail(double share, bool upper) const {
        const double total = m_running.back().count;
        const double allowed = share * (total + m_zeros);
        const double rank = upper ? total - allowed : allowed;
        const auto reached = upper ? std::ranges::lower_bound(m_running, rank, {}, &Moments::count)
                                   : std::ranges::upper_bound(m_running, rank, {}, &Moments::count);
        return m_values[std::clamp<ptrdiff_t>(reached - m_running.begin() - 1, 0, std::ssize(m_values) - 1)];
    }

private:
    struct Moments {
        double count = 0;
        double sum = 0;
        double squares = 0;

        [[nodiscard]] double squaredDistance(double to) const {
            return std::max(squares - 2 * to * sum + to * to * count, 0.0);
        }
    };

    std::vector<double> m_values;
    std::vector<Moments> m_running{1};
    double m_zeros;
};

Range byPercentile(const Distribution& values, Range observed, double binWidth, double percentile) {
    const double share = 1 - percentile / 100;
    return Range{float(values.tail(share, false) - binWidth / 2), float(values.tail(share, true) + binWidth / 2)}
        .clampedTo(observed);
}

/// Moves one end at a time, in steps of about 1%, down to a sixty-fourth of the observed range.
Range byLeastError(const Distribution& values, Range observed, const Scheme& scheme, double clipCost) {
    Range best = observed;
    double least = values.error(Quantizer::fit(scheme, best), clipCost);
    for (int sweep = 0; sweep < (scheme.symmetric ? 1 : 4); ++sweep) {
        const Range start = best;
        for (int step = 0; step <= 384; ++step) {
            const float share = std::exp2(float(-step) / 64);
            Range trial = start;
            if (scheme.symmetric) {
                trial = observed.clampedTo(Range{-share, share}.scaled(observed.magnitude()));
            } else if (sweep % 2 == 0) {
                trial.max = observed.max * share;
            } else {
                trial.min = observed.min * share;
            }
            const double error = values.error(Quantizer::fit(scheme, trial), clipCost);
            if (error < least) {
                least = error;
                best = trial;
            }
            if (trial == start && step > 0 && start == observed) break;
        }
    }
    return best;
}

/// The divergence between the magnitudes clipped to `kept` bins and the same magnitudes merged into `levels` cells.
double divergence(std::span<const double> magnitudes, size_t kept, size_t levels, double total) {
    const double inside = std::accumulate(magnitudes.begin(), magnitudes.begin() + ptrdiff_t(kept), 0.0);
    double sum = 0;
    for (size_t level = 0; level < levels; ++level) {
        const auto cell =
            magnitudes.subspan(level * kept / levels, (level + 1) * kept / levels - level * kept / levels);
        const auto used = double(std::ranges::count_if(cell, [](double count) { return count > 0; }));
        const double spread = std::accumulate(cell.begin(), cell.end(), 0.0) / std::max(used, 1.0);
        const double merged = std::max(spread, 1e-4) / std::max(inside, 1.0);
        for (const double& count : cell) {
            const double share = (count + (&count == &magnitudes[kept - 1] ? total - inside : 0)) / total;
            if (share > 0) sum += share * std::log(share / merged);
        }
    }
    return sum;
}

Range byDivergence(const Histogram& histogram, Range observed, const Scheme& scheme) {
    std::vector<double> magnitudes(
        std::min<size_t>(size_t(observed.magnitude() / histogram.width()) + 1, Histogram::kHalf));
    for (size_t i = 0; i < magnitudes.size(); ++i) {
        magnitudes[i] = double(histogram.counts[Histogram::kHalf + i] + histogram.counts[Histogram::kHalf - 1 - i]);
    }
    const bool oneSided = !scheme.symmetric && (observed.min == 0 || observed.max == 0);
    const size_t levels = size_t(1) << (bitsOf(scheme.precision) - (oneSided ? 0 : 1));
    const double total = std::accumulate(magnitudes.begin(), magnitudes.end(), 0.0);
    size_t best = magnitudes.size();
    double least = std::numeric_limits<double>::infinity();
    for (size_t kept = magnitudes.size(); kept >= 2 * levels; kept -= std::max<size_t>(kept / 64, 1)) {
        if (const double value = divergence(magnitudes, kept, levels, total); value < least) {
            least = value;
            best = kept;
        }
    }
    return observed.clampedTo(Range{-1, 1}.scaled(float(double(best) * histogram.width())));
}

/// Samples that were not seen reach further, and the largest values tend to carry the signal. So where Auto weighs
/// proposals, clipping counts more than its plain squared error.
double clipCostFor(const Scheme& scheme) { return bitsOf(scheme.precision) > 4 ? 8 : 1.5; }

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

}  // namespace

Proposal proposeRange(const TensorStatistics& statistics, const Scheme& scheme, const CalibrationOptions& options,
                      Range useful) {
    const Range observed = statistics.range.withZero().clampedTo(useful.withZero());
    // With sixteen bits, one value that is clipped costs more than a bit that is never used.
    if (options.calibrator == Calibrator::Auto && scheme.precision == Precision::Int16)
        return {observed.scaled(kWideHeadroom).clampedTo(useful.withZero()), Calibrator::MinMax};
    const Calibrator calibrator = options.calibrator == Calibrator::Auto && scheme.precision == Precision::Float8
                                      ? Calibrator::MinMax
                                      : options.calibrator;
    if (calibrator == Calibrator::MinMax || statistics.histogram.counts.empty()) return {observed, Calibrator::MinMax};
    if (calibrator == Calibrator::Kl) return {byDivergence(statistics.histogram, observed, scheme), calibrator};
    const Distribution values(statistics.histogram, observed);
    const Range percentile = byPercentile(values, observed, statistics.histogram.width(), options.percentile);
    if (calibrator == Calibrator::Percentile) return {percentile.withZero(), calibrator};
    const Range leastError = byLeastError(values, observed, scheme, 1);
    if (calibrator == Calibrator::Mse) return {leastError, calibrator};
    const std::array proposals{Proposal{observed, Calibrator::MinMax}, Proposal{percentile, Calibrator::Percentile},
                               Proposal{leastError, Calibrator::Mse}};
    Proposal best = std::ranges::min(proposals, {}, [&](const Proposal& proposal) {
        return values.error(Quantizer::fit(scheme, proposal.range), clipCostFor(scheme));
    });
    best.range = withHeadroom(statistics, values, scheme, best.range, useful.withZero()).withZero();
    return best;
}

}  // namespace equant
