#pragma once

#include "core/graph/tensor.h"

// Without VNNI, x86 multiplies bytes with VPMADDUBSW, which adds the products of two neighbours along the sum and
// clamps that to 16 bits. With inputs up to 255, it cannot clamp while the two weights add up to at most 128.
namespace equant {

constexpr float kLargestPairSum = 128;

/// Calls `visit(first, second, output)` with the positions of both weights of each pair. `inputAxis` is 0 for a matrix
/// of inputs by outputs, and 1 for outputs by inputs by taps. The kernels go through the inputs of one tap after
/// another.
void forEachPair(const Shape& shape, int inputAxis, const auto& visit) {
    const AxisView view = AxisView::of(shape, inputAxis);
    if (inputAxis == 0) {
        for (size_t input = 0; input + 1 < view.channels; input += 2) {
            for (size_t output = 0; output < view.inner; ++output)
                visit(input * view.inner + output, (input + 1) * view.inner + output, output);
        }
        return;
    }
    const size_t depth = view.channels * view.inner;
    std::vector<size_t> order;
    for (size_t k = 0; k < depth; ++k) order.push_back(k % view.channels * view.inner + k / view.channels);
    for (size_t output = 0; output < view.outer; ++output) {
        for (size_t k = 0; k + 1 < depth; k += 2)
            visit(output * depth + order[k], output * depth + order[k + 1], output);
    }
}

/// Moves two weights as little as it takes for their codes to keep the bound. `step` is their scale.
inline void boundPair(float& first, float& second, float step) {
    // Two ties could otherwise both round away from zero.
    constexpr float kLimit = kLargestPairSum - 0.02F;
    const auto within = [](float value, float limit) {
        return value < -limit ? -limit : (value > limit ? limit : value);
    };
    first = within(first, kLimit * step);
    second = within(second, kLimit * step);
    const float excess = (first + second - within(first + second, kLimit * step)) / 2;
    first -= excess;
    second -= excess;
}

}  // namespace equant
