#include "core/analysis/deviation.h"

#include "core/base/lanes.h"
#include "core/base/simd.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace equant {
namespace {

/// Masks fill with -1e4, -1e9 or the like. A fill is known by its size, and by a wide gap to all other values.
constexpr float kSmallestFill = 900;
constexpr float kCertainFill = 1e8F;
constexpr float kGapToFill = 16;
/// A mask that is added leaves its value a little off the fill.
constexpr double kFillTolerance = 0.01;

/// The values that are no fill; unbounded if the tensor has no mask.
Range signalRange(std::span<const float> values) {
    for (const float floor : {kSmallestFill, kCertainFill}) {
        const Range signal{-floor, kCertainFill};
        float largestSignal = -1;
        float smallestFill = Range().min;
        for (const float value : values) {
            if (!std::isfinite(value)) continue;
            if (value > signal.min && value < signal.max) {
                largestSignal = std::max(largestSignal, std::abs(value));
            } else {
                smallestFill = std::min(smallestFill, std::abs(value));
            }
        }
        if (largestSignal < 0 ? floor == kCertainFill : largestSignal * kGapToFill <= smallestFill) return signal;
    }
    return Range::unbounded();
}

Deviation preciseDeviationOf(std::span<const float> expected, const float* got, Range limits, Range signal) {
    Deviation sums;
    for (size_t i = 0; i < expected.size(); ++i) {
        if (!std::isfinite(expected[i])) {
            ++sums.skipped;
            continue;
        }
        const double a = std::clamp(expected[i], limits.min, limits.max);
        const double b = std::clamp(got[i], limits.min, limits.max);
        if (expected[i] > signal.min && expected[i] < signal.max) {
            sums.merge({a * a, (a - b) * (a - b), b * b, 1});
        } else if (!(std::abs(a - b) <= kFillTolerance * std::abs(a))) {
            sums.merge({0, (a - b) * (a - b), (a - b) * (a - b), 1});
        }
    }
    return sums;
}

/// Sums in float, and knows no masks. `size` is a multiple of the lanes. It widens `seen` to the expected values.
EQUANT_VECTORIZED Deviation quickDeviationOf(const float* expected, const float* got, size_t size, Range limits,
                                             Range& seen) {
    const Lanes low = Lanes{} + limits.min;
    const Lanes high = Lanes{} + limits.max;
    Lanes signal{};
    Lanes noise{};
    Lanes energy{};
    Lanes lowest{};
    for (size_t i = 0; i < size; i += kLanes) {
        Lanes a;
        Lanes b;
        std::memcpy(&a, expected + i, sizeof a);
        std::memcpy(&b, got + i, sizeof b);
        a = a < low ? low : a;
        a = a > high ? high : a;
        b = b < low ? low : b;
        b = b > high ? high : b;
        lowest = a < lowest ? a : lowest;
        signal += a * a;
        noise += (a - b) * (a - b);
        energy += b * b;
    }
    Deviation sums{.compared = double(size)};
    for (size_t lane = 0; lane < kLanes; ++lane) {
        sums.merge({signal[lane], noise[lane], energy[lane]});
        seen.min = std::min(seen.min, lowest[lane]);
    }
    return sums;
}

Deviation deviationOf(std::span<const float> expected, const float* got, Range limits) {
    constexpr size_t kStretch = 4096;
    const size_t whole = expected.size() - expected.size() % kLanes;
    Range seen = Range::of(expected.subspan(whole));
    Deviation total = preciseDeviationOf(expected.subspan(whole), got + whole, limits, Range::unbounded());
    for (size_t start = 0; start < whole; start += kStretch) {
        const auto stretch = expected.subspan(start, std::min(kStretch, whole - start));
        const Deviation part = quickDeviationOf(stretch.data(), got + start, stretch.size(), limits, seen);
        // Beyond these bounds float loses digits, or a value is not finite.
        const bool fits = part.signal > 1e-15 && part.signal + part.energy < 1e30;
        total.merge(fits ? part : preciseDeviationOf(stretch, got + start, limits, Range::unbounded()));
    }
    if (seen.min > -kSmallestFill && total.signal < double(kCertainFill) * kCertainFill) return total;
    const Range signal = signalRange(expected);
    return signal == Range::unbounded() ? total : preciseDeviationOf(expected, got, limits, signal);
}

}  // namespace

void Deviation::add(const Tensor& expected, const Tensor& got, double weight, Range limits) {
    if (expected.isNull() || expected.type() == DataType::String) return;
    if (expected.shape() != got.shape() || got.isNull() || got.type() == DataType::String) {
        hasOtherShape = true;
        return;
    }
    merge(deviationOf(expected.cast(DataType::Float).floats(), got.cast(DataType::Float).floats().data(), limits),
          weight);
}

void Deviation::merge(const Deviation& other, double weight) {
    signal += other.signal * weight;
    noise += other.noise * weight;
    energy += other.energy * weight;
    compared += other.compared * weight;
    skipped += other.skipped * weight;
    hasOtherShape |= other.hasOtherShape;
}

Obstacle Deviation::obstacle() const {
    if (hasOtherShape) return Obstacle::OtherShape;
    if (!std::isfinite(noise)) return Obstacle::NotFinite;
    if (compared == 0) return skipped > 0 ? Obstacle::NothingFinite : Obstacle::NoValues;
    return signal == 0 && noise > 0 ? Obstacle::NoSignal : Obstacle::None;
}

double Deviation::snrDb() const {
    if (obstacle() != Obstacle::None) return kUnmeasured;
    return noise == 0 ? kExactDb : std::min(10 * std::log10(signal / noise), kExactDb);
}

double Deviation::cosine() const {
    if (obstacle() != Obstacle::None) return kUnmeasured;
    if (noise == 0) return 1;
    return energy > 0 ? std::clamp((signal + energy - noise) / (2 * std::sqrt(signal * energy)), -1.0, 1.0) : 0;
}

double Deviation::rankingDb() const {
    if (obstacle() == Obstacle::None) return std::max(snrDb(), -kExactDb);
    return obstacle() == Obstacle::NoValues || obstacle() == Obstacle::NothingFinite ? kExactDb : -kExactDb;
}

std::vector<size_t> findOutliers(const std::vector<double>& energies) {
    // More than a tenth of the samples, or less than this step in energy, is a property of the data and no accident.
    constexpr size_t kFewestSamples = 4;
    constexpr size_t kSamplesForEachOutlier = 10;
    constexpr double kGap = 10;
    if (energies.size() < kFewestSamples) return {};
    std::vector<size_t> order(energies.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return energies[i]; });
    const auto sumOf = [&](std::span<const size_t> some) {
        return std::accumulate(some.begin(), some.end(), 0.0, [&](double sum, size_t i) { return sum + energies[i]; });
    };
    for (size_t count = std::max<size_t>(order.size() / kSamplesForEachOutlier, 1); count > 0; --count) {
        const double next = energies[order[count]];
        if (next > 0 && energies[order[count - 1]] >= kGap * next &&
            sumOf(std::span(order).first(count)) > sumOf(std::span(order).subspan(count))) {
            order.resize(count);
            return order;
        }
    }
    return {};
}

}  // namespace equant
