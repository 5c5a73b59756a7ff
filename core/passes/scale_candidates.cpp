#include "core/passes/scale_candidates.h"

#include <algorithm>
#include <cmath>

namespace equant {
namespace {

constexpr double kEpsilon = 1e-8;

/// How far each channel could grow before it is the largest. The floor keeps weak channels from growing without limit.
std::vector<double> roomOf(std::span<const float> ranges, double ratio, double least = 0) {
    const double largest = std::max<double>(std::ranges::max(ranges), least);
    const double floor = std::max(ratio * std::ranges::max(ranges), least);
    std::vector<double> room(ranges.size());
    std::ranges::transform(ranges, room.begin(),
                           [&](double range) { return largest / (std::max(range, floor) + kEpsilon); });
    return room;
}

}  // namespace

std::vector<float> dfqScales(std::span<const float> first, std::span<const float> last) {
    std::vector<float> scales(first.size());
    std::ranges::transform(first, last, scales.begin(), [](double r1, double r2) {
        return float(std::clamp(std::sqrt(r2 / (r1 + kEpsilon)), 0.1, 10.0));
    });
    return scales;
}

std::vector<ScaleCandidate> standardCandidates(std::span<const float> first, std::span<const float> last,
                                               std::span<const float> peaks, double channelRatio) {
    const std::vector<double> k = roomOf(first, channelRatio);
    const std::vector<double> n = roomOf(last, channelRatio);
    const std::vector<double> h = roomOf(peaks, channelRatio, 0.01);
    std::vector<double> t(k.size());
    for (size_t c = 0; c < t.size(); ++c) t[c] = std::min({k[c] / n[c], h[c] / n[c], 8.0});
    const double smallest = std::ranges::min(t);
    std::vector<ScaleCandidate> candidates{{"dfq", dfqScales(first, last)}, {"ssd1"}, {"ssd2"}, {"ssd3"}};
    for (size_t c = 0; c < t.size(); ++c) {
        candidates[1].scales.push_back(float(std::min(k[c], h[c])));
        candidates[2].scales.push_back(float(std::clamp(t[c] / smallest, 1.0, 2.0)));
        candidates[3].scales.push_back(float(std::clamp(std::sqrt(h[c] * std::sqrt(k[c] / n[c])), 1.0, 2.0)));
    }
    return candidates;
}

}  // namespace equant
