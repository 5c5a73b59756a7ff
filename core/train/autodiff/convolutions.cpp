#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/operators.h"
#include "core/train/autodiff/window.h"

#include <algorithm>

namespace equant::autodiff {
namespace {

inline void addProductsTo(float* sums, const float* a, const float* b, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; ++i) sums[i] += a[i] * b[i];
}

/// The three maps between the wide side, the narrow side and the weights of a convolution, all with channels last.
/// Each adds to its result. A transposed convolution uses the same three in other roles.
struct Convolution {
    Tape* tape;
    const Window* window;
    size_t rows;  ///< of the narrow side
    size_t groups;
    size_t wideChannels;  ///< of one group
    size_t narrowChannels;

    [[nodiscard]] bool isDepthwise() const { return wideChannels == 1 && narrowChannels == 1; }
    [[nodiscard]] size_t depth() const { return window->taps * wideChannels; }

    /// Weights are [taps, groups] if it is depthwise, and [groups, narrow channels, taps, wide channels] otherwise.
    [[nodiscard]] Value& arranged(Value& weights) const {
        if (!isDepthwise()) return tape->inLayout(weights, Layout::ChannelsLast);
        return tape->transposed(tape->plain(weights), 1, groups, {int64_t(window->taps), int64_t(groups)},
                                Layout::Plain);
    }

    /// Adds to the one of the three that `result` points to.
    void run(const float* wide, const float* weights, const float* narrow, float* result) const {
        if (isDepthwise()) return runDepthwise(wide, weights, narrow, result);
        const size_t strip = std::clamp<size_t>((size_t(1) << 17) / depth(), 128, 1024);
        thread_local std::vector<float> patches;
        if (!window->isPointwise) patches.resize(std::max(patches.size(), strip * depth()));
        for (size_t first = 0; first < rows; first += strip) {
            for (size_t group = 0; group < groups; ++group) {
                tape->check();
                runStrip(wide, weights, narrow, result, {first, std::min(strip, rows - first), group, patches.data()});
            }
        }
    }

    struct Strip {
        size_t first;
        size_t count;
        size_t group;
        float* patches;
    };

    void runStrip(const float* wide, const float* weights, const float* narrow, float* result, Strip strip) const {
        const size_t wideStep = groups * wideChannels;
        const size_t narrowStep = groups * narrowChannels;
        const size_t wideAt = strip.first * wideStep + strip.group * wideChannels;
        const size_t narrowAt = strip.first * narrowStep + strip.group * narrowChannels;
        const size_t weightsAt = strip.group * narrowChannels * depth();
        const MatrixView kernels{weights + weightsAt, narrowChannels, depth()};
        const MatrixView outputs{narrow + narrowAt, strip.count, narrowChannels, narrowStep};
        if (result == wide) {
            if (window->isPointwise) return multiply(outputs, kernels, result + wideAt, wideStep, Write::Add);
            multiply(outputs, kernels, strip.patches, depth(), Write::Replace);
            return scatterPatches(strip, result);
        }
        const MatrixView inputs = window->isPointwise ? MatrixView{wide + wideAt, strip.count, depth(), wideStep}
                                                      : gatherPatches(strip, wide);
        if (result == narrow) return multiply(inputs, kernels.transposed(), result + narrowAt, narrowStep, Write::Add);
        multiply(outputs.transposed(), inputs, result + weightsAt, depth(), Write::Add);
    }

    EQUANT_KERNEL MatrixView gatherPatches(Strip strip, const float* wide) const {
        std::fill_n(strip.patches, strip.count * depth(), 0.F);
        window->forEachTap(strip.first, strip.count, [&](size_t row, size_t tap, size_t source) {
            const float* from = wide + (source * groups + strip.group) * wideChannels;
            float* to = strip.patches + row * depth() + tap * wideChannels;
#pragma omp simd
            for (size_t i = 0; i < wideChannels; ++i) to[i] = from[i];
        });
        return {strip.patches, strip.count, depth()};
    }

    EQUANT_KERNEL void scatterPatches(Strip strip, float* wide) const {
        window->forEachTap(strip.first, strip.count, [&](size_t row, size_t tap, size_t source) {
            const float* from = strip.patches + row * depth() + tap * wideChannels;
            float* to = wide + (source * groups + strip.group) * wideChannels;
#pragma omp simd
            for (size_t i = 0; i < wideChannels; ++i) to[i] += from[i];
        });
    }

    EQUANT_KERNEL void runDepthwise(const float* wide, const float* weights, const float* narrow, float* result) const {
        const size_t n = groups;
        if (result == narrow) {
            window->forEachTap(0, rows, [=](size_t row, size_t tap, size_t source) {
                addProductsTo(result + row * n, wide + source * n, weights + tap * n, n);
            });
        } else if (result == wide) {
            window->forEachTap(0, rows, [=](size_t row, size_t tap, size_t source) {
                addProductsTo(result + source * n, narrow + row * n, weights + tap * n, n);
            });
        } else {
            window->forEachTap(0, rows, [=](size_t row, size_t tap, size_t source) {
                addProductsTo(result + tap * n, narrow + row * n, wide + source * n, n);
            });
        }
    }
};

EQUANT_KERNEL void fillRows(float* rows, size_t size, const float* row, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) rows[at + i] = row[i];
    }
}

EQUANT_KERNEL void addRows(const float* rows, size_t size, float* sums, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) sums[i] += rows[at + i];
    }
}

void convolve(Call& call) {
    Tape& tape = call.tape;
    const bool widens = call.node.is("ConvTranspose");
    const Shape& kernel = call.input(1).shape;
    const Window& window = call.remembered(
        kEveryInput, [&] { return Window::of(call.node, call.input(0).shape, {kernel.begin() + 2, kernel.end()}); });
    Value& x = tape.inLayout(call.input(0), Layout::ChannelsLast);
    const size_t groups = call.node.integer("group", 1);
    const size_t channels = widens ? kernel[1] * groups : kernel[0];
    if (size_t(x.shape[1]) != (widens ? kernel[0] : kernel[1] * groups)) {
        throw std::invalid_argument(call.node.name + " gets another number of channels than its weights have");
    }
    const Convolution maps{&tape,  &window,           x.shape[0] * window.narrowPositions,
                           groups, size_t(kernel[1]), kernel[0] / groups};
    Value& w = maps.arranged(call.input(1));
    Value* bias = call.optional(2);
    const Fresh y = tape.fresh(imageShape(x.shape[0], int64_t(channels), widens ? window.wide : window.narrow),
                               Layout::ChannelsLast, true);
    const auto run = [=](const float* input, const float* weights, const float* output, float* result) {
        maps.run(widens ? output : input, weights, widens ? input : output, result);
    };
    fillRows(y.data, y.value.size, bias != nullptr ? bias->data : tape.zeros(channels), channels);
    run(x.data, w.data, y.data, y.data);
    tape.record(y.value, [=, &tape, &x, &w, size = y.value.size](float* gradient) {
        if (bias != nullptr && bias->differentiable) addRows(gradient, size, tape.gradientOf(*bias), channels);
        if (w.differentiable) run(x.data, tape.gradientOf(w), gradient, tape.gradientOf(w));
        if (x.differentiable) run(tape.gradientOf(x), w.data, gradient, tape.gradientOf(x));
    });
    call.give(y.value);
}

}  // namespace

void addConvolutions(OperatorTable& table) { table["Conv"] = table["ConvTranspose"] = {convolve, kEveryInput}; }

}  // namespace equant::autodiff
