#pragma once

#include "core/base/simd.h"

#include <cstddef>

// GCC inlines nothing into a function of another architecture, so a kernel takes in its callees before it is cloned.
#define EQUANT_KERNEL EQUANT_VECTORIZED __attribute__((flatten))

namespace equant::autodiff {

/// Calls `work(i)` for each index below `count`, on vectors. No call may depend on another.
template <class Work>
EQUANT_KERNEL void vectorized(size_t count, Work work) {
#pragma omp simd
    for (size_t i = 0; i < count; ++i) work(i);
}

/// The sum of `term(i)` for each index below `count`, on vectors.
template <class Term>
EQUANT_KERNEL float vectorSum(size_t count, Term term) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; ++i) sum += term(i);
    return sum;
}

inline void addTo(float* sum, const float* values, size_t count) {
    vectorized(count, [=](size_t i) { sum[i] += values[i]; });
}

// The standard library's versions return references, which can keep a loop off the vector units.
inline float lesser(float a, float b) { return b < a ? b : a; }
inline float greater(float a, float b) { return b > a ? b : a; }
inline float clamped(float value, float low, float high) { return lesser(greater(value, low), high); }

}  // namespace equant::autodiff
