#include "core/train/autodiff/elementwise.h"
#include "core/train/autodiff/operators.h"

#include <limits>
#include <numbers>

namespace equant::autodiff {
namespace {

constexpr float kErfSlope = 2 * std::numbers::inv_sqrtpi_v<float>;
constexpr float kHalfRoot = std::numbers::sqrt2_v<float> / 2;

/// Formula 7.1.26 of Abramowitz and Stegun, which is good to 1.5e-7.
inline float errorFunction(float x) {
    const float t = 1 / (1 + 0.3275911F * std::abs(x));
    const float tail =
        t * (0.254829592F + t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
    return std::copysign(1 - tail * exponential(-x * x), x);
}

inline float softplus(float x) { return greater(x, 0) + std::log1p(exponential(-std::abs(x))); }

void apply(Call& call, auto f, auto slope) { call.give(mapped(call.tape, call.input(0), f, slope)); }

Operator pointwise(auto f, auto slope) {
    return {[=](Call& call) { apply(call, f, slope); }};
}

Operator pointwise(Value& (*f)(Tape&, Value&)) {
    return {[=](Call& call) { call.give(f(call.tape, call.input(0))); }};
}

/// clamp(slope * x + offset, low, high)
void ramp(Call& call, float slope, float offset, float low, float high) {
    apply(
        call, [=](float x) { return clamped(slope * x + offset, low, high); },
        [=](float, float y) { return (y > low ? slope : 0) * (y < high ? 1.F : 0.F); });
}

void clip(Call& call) {
    constexpr float kUnbounded = std::numeric_limits<float>::infinity();
    const auto bound = [&](size_t slot, float fallback) {
        return call.optional(slot) != nullptr ? call.input(slot).data[0] : fallback;
    };
    ramp(call, 1, 0, bound(1, -kUnbounded), bound(2, kUnbounded));
}

void leakyRelu(Call& call) {
    const float alpha = call.node.attribute("alpha", 0.01F);
    apply(call, [=](float x) { return x > 0 ? x : alpha * x; }, [=](float x, float) { return x > 0 ? 1 : alpha; });
}

void exponentialLinear(Call& call, float alpha, float gamma) {
    apply(
        call, [=](float x) { return gamma * (x > 0 ? x : alpha * (exponential(x) - 1)); },
        [=](float x, float y) { return x > 0 ? gamma : y + gamma * alpha; });
}

void gelu(Call& call) {
    if (call.node.attribute<std::string>("approximate") != "tanh") {
        return apply(
            call, [](float x) { return x * (1 + errorFunction(x * kHalfRoot)) / 2; },
            [](float x, float) {
                return (1 + errorFunction(x * kHalfRoot) + x * kErfSlope * kHalfRoot * exponential(-x * x / 2)) / 2;
            });
    }
    constexpr float kLinear = 2 * kErfSlope * kHalfRoot;
    constexpr float kCubic = 0.044715F * kLinear;
    apply(
        call, [](float x) { return x * sigmoid(x * (kLinear + kCubic * x * x)); },
        [](float x, float) {
            const float gate = sigmoid(x * (kLinear + kCubic * x * x));
            return gate + x * gate * (1 - gate) * (kLinear + 3 * kCubic * x * x);
        });
}

void addRectifiers(OperatorTable& table) {
    table["Relu"] = pointwise([](float x) { return greater(x, 0); }, [](float, float y) { return y > 0 ? 1.F : 0.F; });
    table["Clip"] = {clip};
    table["LeakyRelu"] = {leakyRelu};
    table["HardSigmoid"] = {
        [](Call& call) { ramp(call, call.node.attribute("alpha", 0.2F), call.node.attribute("beta", 0.5F), 0, 1); }};
    table["HardSwish"] = pointwise([](float x) { return x * clamped(x / 6 + 0.5F, 0, 1); },
                                   [](float x, float) { return std::abs(x) < 3 ? x / 3 + 0.5F : clamped(x, 0, 1); });
    table["Elu"] = {[](Call& call) { exponentialLinear(call, call.node.attribute("alpha", 1.F), 1); }};
    table["Selu"] = {[](Call& call) {
        exponentialLinear(call, call.node.attribute("alpha", 1.6732632F), call.node.attribute("gamma", 1.050701F));
    }};
    table["Gelu"] = {gelu};
    table["Softplus"] = pointwise([](float x) { return softplus(x); }, [](float x, float) { return sigmoid(x); });
    table["Mish"] = pointwise([](float x) { return x * std::tanh(softplus(x)); },
                              [](float x, float) {
                                  const float gate = std::tanh(softplus(x));
                                  return gate + x * (1 - gate * gate) * sigmoid(x);
                              });
}

}  // namespace

Value& exponentials(Tape& tape, Value& x) {
    return mapped(tape, x, [](float value) { return exponential(value); }, [](float, float y) { return y; });
}

Value& logarithms(Tape& tape, Value& x) {
    return mapped(tape, x, [](float value) { return std::log(value); }, [](float value, float) { return 1 / value; });
}

Value& squareRoots(Tape& tape, Value& x) {
    return mapped(
        tape, x, [](float value) { return std::sqrt(value); }, [](float, float y) { return y > 0 ? 0.5F / y : 0; });
}

void addActivations(OperatorTable& table) {
    addRectifiers(table);
    table["Sigmoid"] = pointwise([](float x) { return sigmoid(x); }, [](float, float y) { return y * (1 - y); });
    table["Tanh"] = pointwise([](float x) { return 2 * sigmoid(2 * x) - 1; }, [](float, float y) { return 1 - y * y; });
    table["Erf"] = pointwise([](float x) { return errorFunction(x); },
                             [](float x, float) { return kErfSlope * exponential(-x * x); });
    table["Softsign"] = pointwise([](float x) { return x / (1 + std::abs(x)); },
                                  [](float, float y) { return (1 - std::abs(y)) * (1 - std::abs(y)); });
    table["Abs"] = pointwise([](float x) { return std::abs(x); }, [](float x, float) { return std::copysign(1.F, x); });
    table["Neg"] = {[](Call& call) { call.give(scaled(call.tape, call.input(0), -1)); }};
    table["Reciprocal"] = pointwise([](float x) { return 1 / x; }, [](float, float y) { return -y * y; });
    table["Sin"] = pointwise([](float x) { return std::sin(x); }, [](float x, float) { return std::cos(x); });
    table["Cos"] = pointwise([](float x) { return std::cos(x); }, [](float x, float) { return -std::sin(x); });
    table["Exp"] = pointwise(exponentials);
    table["Log"] = pointwise(logarithms);
    table["Sqrt"] = pointwise(squareRoots);
}

}  // namespace equant::autodiff
