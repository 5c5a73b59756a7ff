#include "core/base/simd.h"
#include "core/calibrate/statistics.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr int kBins = 2 * Histogram::kHalf;
/// Zeros and values that are not finite go to spare bins. Zeros take turns among several, since a run of increments of
/// one counter would stall the CPU.
constexpr int kZeroBins = 16;
constexpr int kSkipBin = kBins + kZeroBins;
constexpr int kSmallestExponent = -100;

EQUANT_VECTORIZED void countInto(uint64_t* counts, const float* values, size_t size, float inverseWidth,
                                 uint64_t weight) {
    constexpr size_t kChunk = 512;
    // Adding 1.5 × 2^23 rounds to a whole number, and leaves that in the sum's lowest bits.
    constexpr float kShift = 0x1.8p23F;
    constexpr uint32_t kFirstBinBits = std::bit_cast<uint32_t>(kShift) - Histogram::kHalf;
    std::array<uint32_t, kChunk> bins;
    for (size_t start = 0; start < size; start += kChunk) {
        const int length = int(std::min(kChunk, size - start));
        const float* chunk = values + start;
        // Written without a choice between values, which would keep the compiler from vectorizing it.
#pragma omp simd
        for (int i = 0; i < length; ++i) {
            const float scaled = chunk[i] * inverseWidth;
            const float shifted = scaled + kShift;
            const uint32_t bin = std::bit_cast<uint32_t>(shifted) - kFirstBinBits - uint32_t(shifted - kShift > scaled);
            const uint32_t toZeroBin = -uint32_t(chunk[i] == 0) & (Histogram::kHalf + (i & (kZeroBins - 1)));
            bins[i] = std::min(bin + toZeroBin, uint32_t(kSkipBin));
        }
#pragma GCC unroll 8
        for (int i = 0; i < length; ++i) counts[bins[i]] += weight;
    }
}

std::vector<uint64_t> coarsened(const std::vector<uint64_t>& counts, int doublings) {
    std::vector<uint64_t> result(kBins);
    for (int bin = 0; bin < int(counts.size()); ++bin) {
        result[((bin - Histogram::kHalf) >> std::min(doublings, 20)) + Histogram::kHalf] += counts[bin];
    }
    return result;
}

void widen(Histogram& histogram, int exponent) {
    if (exponent <= histogram.exponent) return;
    histogram.counts = coarsened(histogram.counts, histogram.counts.empty() ? 0 : exponent - histogram.exponent);
    histogram.exponent = exponent;
}

}  // namespace

double Histogram::width() const { return counts.empty() ? 0 : std::ldexp(1.0, exponent); }

uint64_t Histogram::total() const { return std::accumulate(counts.begin(), counts.end(), zeros); }

double Histogram::shareOutside(Range range) const {
    uint64_t outside = 0;
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        if (centre(bin) + width() / 2 <= range.min || centre(bin) - width() / 2 > range.max) outside += counts[bin];
    }
    return double(outside) / double(std::max<uint64_t>(total(), 1));
}

void Histogram::add(std::span<const float> values, float magnitude, uint32_t weight) {
    if (magnitude == 0) {
        zeros += uint64_t(std::ranges::count(values, 0.F)) * weight;
        return;
    }
    widen(*this, std::max(std::ilogb(magnitude) + 1 - std::ilogb(kHalf), kSmallestExponent));
    counts.reserve(kSkipBin + 1);
    counts.resize(kSkipBin + 1);
    countInto(counts.data(), values.data(), values.size(), std::ldexp(1.F, -exponent), weight);
    zeros = std::accumulate(&counts[kBins], &counts[kSkipBin], zeros);
    counts.resize(kBins);
}

void Histogram::merge(const Histogram& other) {
    zeros += other.zeros;
    if (other.counts.empty()) return;
    widen(*this, other.exponent);
    std::ranges::transform(counts, coarsened(other.counts, exponent - other.exponent), counts.begin(), std::plus());
}

}  // namespace equant
