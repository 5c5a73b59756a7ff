#include "core/passes/smoothing_choice.h"

#include "core/base/simd.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr std::array kStrengths{0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0};
/// A channel that was quiet in the samples may not be in others, so its range counts as this share of the median.
constexpr std::array kRangeFloors{0.25F, 1.F, 1e-6F};
/// The last floor is for features in unlike units, and its risk is taken only for this much more.
constexpr double kUnlikeUnitsDb = 6;
constexpr float kSmallestWeightShare = 0.05F;

EQUANT_VECTORIZED void raiseToScaled(float* peaks, const float* row, size_t length, float scale) {
#pragma omp simd
    for (size_t i = 0; i < length; ++i) {
        const float value = std::abs(row[i]) * scale;
        peaks[i] = value > peaks[i] ? value : peaks[i];
    }
}

float medianOfChannels(std::vector<float> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return std::max(*middle, std::ranges::max(values) * 1e-4F);
}

double energyAround(const TensorStatistics& input, size_t channel, double centre) {
    return std::max(input.meanSquare(channel) - centre * (2 * input.mean(channel) - centre), 0.0);
}

class NoiseModel {
public:
    NoiseModel(const TensorStatistics& input, const std::optional<Scheme>& scheme,
               std::span<const SmoothedLayer> layers)
        : weightRanges(input.channels.size()),
          m_input(input),
          m_scheme(scheme),
          m_layers(layers),
          m_energies(input.channels.size()) {
        for (size_t c = 0; c < input.channels.size(); ++c) {
            const Range seen = input.channels[c].range;
            const Range likely = input.likelyReach(c);
            // That reach holds zero, which an offset channel need not.
            reaches.push_back({seen.min > 0 ? seen.min - (likely.max - seen.max) : likely.min,
                               seen.max < 0 ? seen.max + (seen.min - likely.min) : likely.max});
            for (const SmoothedLayer& layer : layers) {
                const Tensor row = layer.weights.row(c);
                for (const float weight : row.floats()) {
                    weightRanges[c] = std::max(weightRanges[c], std::abs(weight));
                    m_energies[c] += weight * weight;
                }
            }
        }
    }

    [[nodiscard]] double noiseOf(const Smoothing& smoothing) const {
        Range range;
        double gain = 0;
        std::vector<double> energies;
        for (size_t c = 0; c < reaches.size(); ++c) {
            const float scale = smoothing.scales[c];
            const float shift = smoothing.shifts.empty() ? 0 : smoothing.shifts[c];
            range = range.united(Range{reaches[c].min - shift, reaches[c].max - shift}.scaled(1 / scale));
            gain += double(m_energies[c]) * scale * scale;
            energies.push_back(energyAround(m_input, c, shift) / scale / scale);
        }
        double noise = m_scheme ? gain * std::pow(Quantizer::fit(*m_scheme, range).scales[0], 2) : 0;
        for (const SmoothedLayer& layer : m_layers) {
            const size_t block = layer.blockSize > 0 ? layer.blockSize : energies.size();
            for (size_t first = 0; first < energies.size(); first += block) {
                const size_t end = std::min(first + block, energies.size());
                noise += std::accumulate(&energies[first], energies.data() + end, 0.0) *
                         squaredSteps(layer, smoothing.scales, first, end);
            }
        }
        return noise;
    }

    std::vector<Range> reaches;
    std::vector<float> weightRanges;

private:
    static double squaredSteps(const SmoothedLayer& layer, std::span<const float> scales, size_t first, size_t end) {
        if (layer.bits == 0) return 0;
        std::vector<float> peaks(layer.weights.shape()[1]);
        for (size_t c = first; c < end; ++c)
            raiseToScaled(peaks.data(), &layer.weights.floats()[c * peaks.size()], peaks.size(), scales[c]);
        if (!layer.perChannel) std::ranges::fill(peaks, std::ranges::max(peaks));
        double sum = 0;
        for (const float peak : peaks) sum += double(peak) * peak;
        return std::ldexp(sum, 2 - 2 * layer.bits);
    }

    const TensorStatistics& m_input;
    std::optional<Scheme> m_scheme;
    std::span<const SmoothedLayer> m_layers;
    std::vector<float> m_energies;  ///< of the weights that read each channel
};

}  // namespace

Smoothing chooseSmoothing(const TensorStatistics& input, const std::optional<Scheme>& scheme,
                          std::span<const SmoothedLayer> layers, bool withShift, std::optional<double> strength) {
    const NoiseModel model(input, scheme, layers);
    Smoothing best{.scales = std::vector<float>(input.channels.size(), 1)};
    const double before = model.noiseOf(best);
    Smoothing trial = best;
    std::vector<float> ranges;
    for (size_t c = 0; c < model.reaches.size(); ++c) {
        // A grid has to hold a channel's extremes, but the weights' errors meet its usual values.
        const Range& reach = model.reaches[c];
        const float centre = scheme ? (reach.min + reach.max) / 2 : float(input.mean(c));
        const float extent = withShift ? (reach.max - reach.min) / 2 : reach.magnitude();
        if (withShift) trial.shifts.push_back(centre);
        ranges.push_back(scheme ? extent : float(std::sqrt(energyAround(input, c, withShift ? centre : 0))));
    }
    const float usualRange = medianOfChannels(ranges);
    const float usualWeight = medianOfChannels(model.weightRanges);
    if (!std::isnormal(usualRange) || !std::isnormal(usualWeight) || !std::isnormal(before)) return best;
    if (strength) best.gainDb = -std::numeric_limits<double>::infinity();
    for (const double alpha : strength ? std::span(&*strength, 1) : std::span<const double>(kStrengths)) {
        for (const float floor : kRangeFloors) {
            for (size_t c = 0; c < ranges.size(); ++c) {
                const float weight = std::max(model.weightRanges[c] / usualWeight, kSmallestWeightShare);
                trial.scales[c] =
                    float(std::pow(std::max(ranges[c] / usualRange, floor), alpha) / std::pow(weight, 1 - alpha));
            }
            trial.strength = alpha;
            trial.gainDb =
                10 * std::log10(before / model.noiseOf(trial)) - (floor == kRangeFloors.back() ? kUnlikeUnitsDb : 0);
            if (trial.gainDb > best.gainDb) best = trial;
        }
    }
    return best;
}

}  // namespace equant
