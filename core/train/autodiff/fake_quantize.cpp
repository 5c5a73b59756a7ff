#include "core/train/autodiff/fake_quantize.h"

#include "core/base/json.h"
#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/operators.h"

namespace equant::autodiff {
namespace {

constexpr const char* kOwnDomain = "equant";
constexpr const char* kFakeQuantize = "FakeQuantize";

/// Picks elements by a hash of their position, so the backward pass finds them again without a stored mask.
struct Dropping {
    uint32_t seed = 0;
    int32_t threshold = 0;

    [[nodiscard]] bool drops(size_t element) const {
        const uint32_t mixed = (uint32_t(element) + seed) * 0x9E3779B1U;
        return int32_t((mixed ^ (mixed >> 15)) * 0x85EBCA6BU >> 16) < threshold;
    }
};

/// Zeroes the gradient of clipped elements, and returns that of the two ends of the grid.
template <bool Drops>
EQUANT_KERNEL Range throughGrid(const float* x, const float* y, float* gradient, size_t size, Range grid,
                                Dropping dropping) {
    float below = 0;
    float above = 0;
    float rounding = 0;
#pragma omp simd reduction(+ : below, above, rounding)
    for (size_t i = 0; i < size; ++i) {
        const float seen = gradient[i] * (Drops && dropping.drops(i) ? 0.F : 1.F);
        const float low = x[i] < grid.min ? seen : 0;
        const float high = x[i] > grid.max ? seen : 0;
        below += low;
        above += high;
        rounding += (seen - low - high) * (y[i] - x[i]);
        gradient[i] -= low + high;
    }
    const float perWidth = rounding / (grid.max - grid.min);
    return {below - perWidth, above + perWidth};
}

void fakeQuantize(Call& call) {
    const auto& settings = call.remembered(kEveryInput, [&] {
        FakeQuantize parsed;
        fromJson(parseJson(call.node.attribute<std::string>("settings")), parsed);
        return parsed;
    });
    Value& input = call.input(0);
    Value& range = call.input(1);
    const Quantizer quantizer = Quantizer::fit(settings.scheme, Range{range.data[0], range.data[1]});
    const Fresh result = call.tape.fresh(input.shape, input.layout, input.differentiable || range.differentiable);
    const float* x = input.data;
    float* y = result.data;
    quantizer.fake({x, input.size}, {y, input.size});
    const Dropping dropping{uint32_t(call.seed >> 32), call.seed == 0 ? 0 : int32_t(settings.dropRate * 0x1p16F)};
    if (dropping.threshold > 0) {
        vectorized(input.size, [=](size_t i) {
            const float exact = x[i];
            const float rounded = y[i];
            y[i] = dropping.drops(i) ? exact : rounded;
        });
    }
    call.tape.record(result.value, [=, &tape = call.tape, &input, &range, grid = quantizer.range(),
                                    passes = settings.passesClipped](float* gradient) {
        if (!passes) {
            const Range ends = dropping.threshold > 0 ? throughGrid<true>(x, y, gradient, input.size, grid, dropping)
                                                      : throughGrid<false>(x, y, gradient, input.size, grid, dropping);
            tape.gradientOf(range)[0] += ends.min;
            tape.gradientOf(range)[1] += ends.max;
        }
        tape.handOver(gradient, input);
    });
    call.give(result.value);
}

}  // namespace

Node FakeQuantize::node(const std::string& input, const std::string& range, const std::string& output) const {
    return {output, kFakeQuantize, {input, range}, {output}, {{"settings", toJson(*this).dump()}}, kOwnDomain};
}

bool isFakeQuantize(const Node& node) { return node.domain == kOwnDomain && node.op == kFakeQuantize; }

void addFakeQuantize(OperatorTable& table) { table[kFakeQuantize] = {fakeQuantize, kEveryInput}; }

}  // namespace equant::autodiff
