#include "core/calibrate/calibrator.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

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

}  // namespace

Calibrator klCalibrator() {
    return {.name = "kl", .propose = [](const RangeQuestion& asked) {
                return Proposal{byDivergence(asked.statistics.histogram, asked.observed, asked.scheme)};
            }};
}

}  // namespace equant
