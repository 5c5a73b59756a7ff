#include "core/train/autodiff/elementwise.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/operators.h"

#include <algorithm>

namespace equant::autodiff {
namespace {

/// Works in strips, so that a large product can be stopped.
void multiplyInStrips(const Tape& tape, MatrixView a, MatrixView b, float* result, Write write) {
    constexpr size_t kStrip = 128;
    for (size_t row = 0; row < a.rows; row += kStrip) {
        tape.check();
        multiply(a.someRows(row, std::min(kStrip, a.rows - row)), b, result + row * b.columns, b.columns, write);
    }
}

/// The product of `count` pairs of matrices, [rows, depth] × [depth, columns], as a value of the given shape.
Value& matrixProducts(Tape& tape, Value& first, Value& second, size_t count, size_t depth, Shape shape) {
    Value& a = tape.plain(first);
    Value& b = tape.plain(second);
    const size_t rows = a.size / std::max<size_t>(count * depth, 1);
    const size_t columns = b.size / std::max<size_t>(count * depth, 1);
    const auto left = [=, &a](size_t i) { return MatrixView{a.data + i * rows * depth, rows, depth}; };
    const auto right = [=, &b](size_t i) { return MatrixView{b.data + i * depth * columns, depth, columns}; };
    const Fresh result = tape.fresh(std::move(shape), Layout::Plain, a.differentiable || b.differentiable);
    for (size_t i = 0; i < count; ++i) {
        multiplyInStrips(tape, left(i), right(i), result.data + i * rows * columns, Write::Replace);
    }
    tape.record(result.value, [=, &tape, &a, &b](float* gradient) {
        for (size_t i = 0; i < count; ++i) {
            const MatrixView outer{gradient + i * rows * columns, rows, columns};
            if (a.differentiable) {
                multiplyInStrips(tape, outer, right(i).transposed(), tape.gradientOf(a) + i * rows * depth, Write::Add);
            }
            if (b.differentiable) {
                multiplyInStrips(tape, left(i).transposed(), outer, tape.gradientOf(b) + i * depth * columns,
                                 Write::Add);
            }
        }
    });
    return result.value;
}

void matMul(Call& call) {
    Tape& tape = call.tape;
    Value& a = call.input(0);
    Value& b = call.input(1);
    const auto split = [](const Value& value) { return value.shape.end() - std::min(value.rank(), 2); };
    const Shape batch = broadcastShape({a.shape.cbegin(), split(a)}, {b.shape.cbegin(), split(b)});
    Shape shape = batch;
    if (a.rank() > 1) shape.push_back(*split(a));
    if (b.rank() > 1) shape.push_back(b.shape.back());
    if (b.rank() <= 2) return call.give(matrixProducts(tape, a, b, 1, a.shape.back(), shape));
    const auto repeated = [&](Value& value) -> Value& {
        Shape full = batch;
        full.insert(full.end(), split(value), value.shape.cend());
        return expanded(tape, value, full, Layout::Plain);
    };
    call.give(matrixProducts(tape, repeated(a), repeated(b), elementCount(batch), a.shape.back(), shape));
}

void gemm(Call& call) {
    Tape& tape = call.tape;
    const auto flipped = [&](Value& value, bool flips) -> Value& {
        return flips ? tape.transposed(value, 1, value.shape[0], {value.shape[1], value.shape[0]}, Layout::Plain)
                     : value;
    };
    // With transB, (B × Aᵀ)ᵀ turns the few rows of activations around instead of the many weights.
    const bool swaps = call.node.integer("transB") != 0;
    Value& a = flipped(call.input(0), (call.node.integer("transA") != 0) != swaps);
    Value& left = swaps ? call.input(1) : a;
    Value& right = swaps ? a : call.input(1);
    Value& raw = matrixProducts(tape, left, right, 1, left.shape[1], {left.shape[0], right.shape[1]});
    Value& result = scaled(tape, flipped(raw, swaps), call.node.attribute("alpha", 1.F));
    if (call.optional(2) == nullptr) return call.give(result);
    call.give(sum(tape, result, scaled(tape, call.input(2), call.node.attribute("beta", 1.F))));
}

}  // namespace

void addProducts(OperatorTable& table) {
    table["MatMul"] = {matMul, kEveryInput};
    table["Gemm"] = {gemm, kEveryInput};
}

}  // namespace equant::autodiff
