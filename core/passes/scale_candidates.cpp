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

std::vector<float> evenScales(std::span<const Range> reach, std::span<const float> last,
                              const std::vector<bool>& frozen) {
    constexpr int kSteps = 64;
    constexpr float kLargestScale = 64;
    Range whole{0, 0};
    for (const Range& own : reach) whole = whole.united(own);
    std::vector<float> best(reach.size(), 1);
    double least = std::numeric_limits<double>::infinity();
    for (int step = 0; step <= kSteps && whole.min < whole.max; ++step) {
        const Range common = Range{float(-step), float(kSteps - step)}.scaled((whole.max - whole.min) / kSteps);
        std::vector<float> scales(reach.size(), 1);
        float stretch = 0;
        for (size_t c = 0; c < reach.size(); ++c) {
            const float needed = std::max(reach[c].max > 0 ? reach[c].max / common.max : 0,
                                          reach[c].min < 0 ? reach[c].min / -std::abs(common.min) : 0);
            if (frozen[c]) stretch = std::max(stretch, needed);
            if (!frozen[c] && needed > 0) scales[c] = 1 / needed;
        }
        stretch = std::max(stretch, 1.F);
        double noise = 0;
        for (size_t c = 0; c < reach.size(); ++c) {
            if (reach[c].min == reach[c].max) continue;
            if (!frozen[c]) scales[c] = std::min(scales[c] * stretch, kLargestScale);
            noise += std::pow(last[c] * stretch / scales[c], 2);
        }
        if (noise < least) {
            least = noise;
            best = std::move(scales);
        }
    }
    return best;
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
