#include "core/tasks/waveforms.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace equant {

double scaleInvariantSnrDb(std::span<const float> reference, std::span<const float> estimate) {
    constexpr double kLimitDb = 200;
    const size_t size = std::min(reference.size(), estimate.size());
    const auto meanOf = [&](std::span<const float> values) {
        return std::accumulate(values.begin(), values.begin() + ptrdiff_t(size), 0.0) / double(size);
    };
    const double referenceMean = meanOf(reference);
    const double estimateMean = meanOf(estimate);
    double product = 0;
    double referenceEnergy = 0;
    double estimateEnergy = 0;
    for (size_t i = 0; i < size; ++i) {
        product += (reference[i] - referenceMean) * (estimate[i] - estimateMean);
        referenceEnergy += (reference[i] - referenceMean) * (reference[i] - referenceMean);
        estimateEnergy += (estimate[i] - estimateMean) * (estimate[i] - estimateMean);
    }
    const double projected = product * product / referenceEnergy;
    return std::clamp(10 * std::log10(projected / std::max(estimateEnergy - projected, 0.0)), -kLimitDb, kLimitDb);
}

std::vector<float> envelopeOf(std::span<const float> values, float peak) {
    const size_t stretches = std::min<size_t>(values.size(), 400);
    std::vector<float> envelope;
    for (size_t i = 0; i < stretches; ++i) {
        const size_t first = i * values.size() / stretches;
        const auto [low, high] =
            std::ranges::minmax(values.subspan(first, (i + 1) * values.size() / stretches - first));
        for (const float value : {low, high})
            envelope.push_back(std::fmin(std::fmax(value / std::max(peak, 1e-20F), -1.F), 1.F));
    }
    return envelope;
}

}  // namespace equant
