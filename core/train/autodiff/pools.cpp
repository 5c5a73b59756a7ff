#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/operators.h"
#include "core/train/autodiff/window.h"

#include <algorithm>
#include <limits>

namespace equant::autodiff {
namespace {

struct Pooling {
    const Window& window;
    Value& input;
    Fresh output;
    size_t channels = input.shape[1];
    size_t rows = input.shape[0] * window.narrowPositions;

    static Pooling of(Call& call, float initial) {
        const Window& window = call.remembered(
            1, [&] { return Window::of(call.node, call.input(0).shape, call.node.attribute<Shape>("kernel_shape")); });
        Value& x = call.tape.inLayout(call.input(0), Layout::ChannelsLast);
        const Fresh y = call.tape.fresh(imageShape(x.shape[0], x.shape[1], window.narrow), x.layout, x.differentiable);
        std::fill_n(y.data, y.value.size, initial);
        call.give(y.value);
        return {window, x, y};
    }

    /// Calls `work(row, output element, input element)` for each pair that a window joins.
    template <class Work>
    EQUANT_KERNEL void forEachPair(Work work) const {
        window.forEachTap(0, rows, [work, n = channels](size_t row, size_t, size_t source) {
#pragma omp simd
            for (size_t i = 0; i < n; ++i) work(row, row * n + i, source * n + i);
        });
    }
};

void maxPool(Call& call) {
    const Pooling pool = Pooling::of(call, std::numeric_limits<float>::lowest());
    const float* x = pool.input.data;
    float* y = pool.output.data;
    pool.forEachPair([=](size_t, size_t out, size_t in) { y[out] = greater(y[out], x[in]); });
    call.tape.record(pool.output.value, [=, &tape = call.tape](float* gradient) {
        // The first element that reaches the maximum takes the whole gradient.
        pool.forEachPair([=, sums = tape.gradientOf(pool.input)](size_t, size_t out, size_t in) {
            const float taken = gradient[out] * (x[in] == y[out] ? 1.F : 0.F);
            sums[in] += taken;
            gradient[out] -= taken;
        });
    });
}

void averagePool(Call& call) {
    const Pooling pool = Pooling::of(call, 0);
    const Window& window = pool.window;
    const int32_t leastCounted = call.node.integer("count_include_pad") != 0 ? Window::kPadding : 0;
    float* shares = call.tape.allocate(pool.rows);
    for (size_t row = 0; row < pool.rows; ++row) {
        const auto taps = std::span(window.sources).subspan(row % window.narrowPositions * window.taps, window.taps);
        shares[row] = 1 / float(std::ranges::count_if(taps, [&](int32_t source) { return source >= leastCounted; }));
    }
    pool.forEachPair([=, x = pool.input.data, y = pool.output.data](size_t row, size_t out, size_t in) {
        y[out] += x[in] * shares[row];
    });
    call.tape.record(pool.output.value, [=, &tape = call.tape](float* gradient) {
        pool.forEachPair([=, sums = tape.gradientOf(pool.input)](size_t row, size_t out, size_t in) {
            sums[in] += gradient[out] * shares[row];
        });
    });
}

}  // namespace

void addPools(OperatorTable& table) {
    table["MaxPool"] = {maxPool, 1, [](const Node& node) { return node.outputs.size() == 1; }};
    table["AveragePool"] = {averagePool};
}

}  // namespace equant::autodiff
