#include "core/train/autodiff/elementwise.h"
#include "core/train/autodiff/operators.h"

namespace equant::autodiff {
namespace {

constexpr auto kUnitSlope = [](float, float) { return 1.F; };

Value& power(Tape& tape, Value& base, Value& exponent) {
    Value& real = exponent.data != nullptr ? exponent : tape.constant(exponent.tensor.cast(DataType::Float));
    if (!real.differentiable && real.size == 1 && real.rank() <= base.rank() && real.data[0] == 2) {
        return product(tape, base, base);
    }
    return combined(
        tape, base, real, [](float a, float b) { return std::pow(a, b); },
        [](float a, float b) { return a == 0 && b < 1 ? 0 : b * std::pow(a, b - 1); },
        [](float a, float b) { return a > 0 ? std::pow(a, b) * std::log(a) : 0; });
}

Value& minimum(Tape& tape, Value& first, Value& second) {
    return combined(
        tape, first, second, [](float a, float b) { return lesser(a, b); },
        [](float a, float b) { return b < a ? 0.F : 1.F; }, [](float a, float b) { return b < a ? 1.F : 0.F; });
}

Value& maximum(Tape& tape, Value& first, Value& second) {
    return combined(
        tape, first, second, [](float a, float b) { return greater(a, b); },
        [](float a, float b) { return b > a ? 0.F : 1.F; }, [](float a, float b) { return b > a ? 1.F : 0.F; });
}

Value& leakyWithSlopes(Tape& tape, Value& input, Value& slopes) {
    return combined(
        tape, input, slopes, [](float x, float slope) { return x > 0 ? x : x * slope; },
        [](float x, float slope) { return x > 0 ? 1 : slope; }, [](float x, float) { return lesser(x, 0); });
}

void where(Call& call) {
    Value& condition = call.tape.constant(call.input(0).tensor.cast(DataType::Float));
    const auto pick = [&](Value& operand, float when) -> Value& {
        return combined(
            call.tape, operand, condition, [=](float x, float c) { return c == when ? x : 0; },
            [=](float, float c) { return c == when ? 1.F : 0.F; }, kUnitSlope);
    };
    call.give(sum(call.tape, pick(call.input(1), 1), pick(call.input(2), 0)));
}

/// An operator that joins all of its inputs, two at a time.
Operator folding(Value& (*join)(Tape&, Value&, Value&), bool averages = false) {
    return {[=](Call& call) {
                Value* result = call.inputs[0];
                for (size_t i = 1; i < call.inputs.size(); ++i) result = &join(call.tape, *result, call.input(i));
                call.give(averages ? scaled(call.tape, *result, 1.F / float(call.inputs.size())) : *result);
            },
            kEveryInput};
}

}  // namespace

Value& sum(Tape& tape, Value& a, Value& b) { return combined(tape, a, b, std::plus(), kUnitSlope, kUnitSlope); }

Value& difference(Tape& tape, Value& a, Value& b) {
    return combined(tape, a, b, std::minus(), kUnitSlope, [](float, float) { return -1.F; });
}

Value& product(Tape& tape, Value& a, Value& b) {
    return combined(tape, a, b, std::multiplies(), [](float, float y) { return y; }, [](float x, float) { return x; });
}

Value& quotient(Tape& tape, Value& a, Value& b) {
    return combined(
        tape, a, b, std::divides(), [](float, float y) { return 1 / y; }, [](float x, float y) { return -x / y / y; });
}

Value& scaled(Tape& tape, Value& x, float factor) {
    if (factor == 1) return x;
    return mapped(tape, x, [=](float value) { return value * factor; }, [=](float, float) { return factor; });
}

void addArithmetic(OperatorTable& table) {
    table["Add"] = table["Sum"] = folding(sum);
    table["Mean"] = folding(sum, true);
    table["Sub"] = folding(difference);
    table["Mul"] = folding(product);
    table["Div"] = folding(quotient);
    table["Pow"] = folding(power);
    table["Min"] = folding(minimum);
    table["Max"] = folding(maximum);
    table["PRelu"] = folding(leakyWithSlopes);
    table["Where"] = {where, kEveryInput};
}

}  // namespace equant::autodiff
