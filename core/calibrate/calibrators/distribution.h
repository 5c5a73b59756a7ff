#pragma once

#include "core/calibrate/calibrator.h"

#include <cmath>

namespace equant {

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

Range byPercentile(const Distribution& values, Range observed, double binWidth, double percentile);
Range byLeastError(const Distribution& values, Range observed, const Scheme& scheme);

}  // namespace equant
