#pragma once

#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/tape.h"

#include <bit>
#include <cmath>
#include <numbers>

// The building blocks of the activations, the arithmetic, the reductions and the normalizations.
namespace equant::autodiff {

/// e^x to two parts in ten million, in a form that vectorizes. It saturates instead of overflowing.
inline float exponential(float x) {
    const float limited = clamped(x, -87, 88);
    const float whole = std::nearbyint(limited * std::numbers::log2e_v<float>);
    const float r = limited - whole * (355.F / 512) + whole * 2.12194440e-4F;  // ln 2, in two parts
    const float series =
        1 + r * (1 + r * (1.F / 2 + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720))))));
    return series * std::bit_cast<float>((int32_t(whole) + 127) << 23);
}

inline float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

/// y = f(x), with dy/dx = slope(x, y).
template <class Function, class Slope>
Value& mapped(Tape& tape, Value& operand, Function f, Slope slope) {
    const Fresh result = tape.fresh(operand.shape, operand.layout, operand.differentiable);
    const float* x = operand.data;
    float* y = result.data;
    vectorized(operand.size, [=](size_t i) { y[i] = f(x[i]); });
    tape.record(result.value, [=, &tape, &operand](float* gradient) {
        vectorized(operand.size, [=](size_t i) { gradient[i] *= slope(x[i], y[i]); });
        tape.handOver(gradient, operand);
    });
    return result.value;
}

Shape broadcastShape(const Shape& a, const Shape& b);
/// Repeats a value to fill `shape`.
Value& expanded(Tape& tape, Value& value, const Shape& shape, Layout layout);
/// Sums along the axes where `shape`, of the same rank, has size 1.
Value& summedTo(Tape& tape, Value& value, const Shape& shape);
/// The largest elements along those axes, as a constant.
Value& largestIn(Tape& tape, Value& value, const Shape& shape);

/// y = f(a, b) with broadcasting, and its two partial derivatives, each a function of a and b.
template <class Function, class SlopeA, class SlopeB>
Value& combined(Tape& tape, Value& first, Value& second, Function f, SlopeA slopeA, SlopeB slopeB) {
    const Shape shape = broadcastShape(first.shape, second.shape);
    const Value& larger = first.size >= second.size ? first : second;
    const Layout layout = larger.shape.size() == shape.size() ? larger.layout : Layout::Plain;
    Value& left = expanded(tape, first, shape, layout);
    Value& right = expanded(tape, second, shape, layout);
    const Fresh result = tape.fresh(shape, layout, left.differentiable || right.differentiable);
    const float* a = left.data;
    const float* b = right.data;
    vectorized(left.size, [=, y = result.data](size_t i) { y[i] = f(a[i], b[i]); });
    tape.record(result.value, [=, &tape, &left, &right](float* gradient) {
        if (right.differentiable) {
            float* share = tape.allocate(right.size);
            vectorized(right.size, [=](size_t i) { share[i] = gradient[i] * slopeB(a[i], b[i]); });
            tape.handOver(share, right);
        }
        if (!left.differentiable) return;
        vectorized(left.size, [=](size_t i) { gradient[i] *= slopeA(a[i], b[i]); });
        tape.handOver(gradient, left);
    });
    return result.value;
}

Value& sum(Tape& tape, Value& a, Value& b);
Value& difference(Tape& tape, Value& a, Value& b);
Value& product(Tape& tape, Value& a, Value& b);
Value& quotient(Tape& tape, Value& a, Value& b);
Value& scaled(Tape& tape, Value& x, float factor);
Value& exponentials(Tape& tape, Value& x);
Value& logarithms(Tape& tape, Value& x);
Value& squareRoots(Tape& tape, Value& x);

}  // namespace equant::autodiff
