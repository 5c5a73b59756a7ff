#include "core/train/autodiff/elementwise.h"
#include "core/train/autodiff/operators.h"

#include <algorithm>

// Reductions, and the operators that normalize by one.
namespace equant::autodiff {
namespace {

using Reduction = Value& (*)(Tape&, Value&, const Shape&);

size_t axisIn(const Value& value, int64_t axis) { return axis < 0 ? axis + value.rank() : axis; }

/// The shape with size 1 from `axis` on.
Shape collapsedFrom(const Value& value, int64_t axis) {
    Shape shape = value.shape;
    std::fill(shape.begin() + axisIn(value, axis), shape.end(), 1);
    return shape;
}

Value& meanTo(Tape& tape, Value& x, const Shape& shape) {
    return scaled(tape, summedTo(tape, x, shape), float(elementCount(shape)) / float(x.size));
}

Value& normTo(Tape& tape, Value& x, const Shape& shape) {
    return squareRoots(tape, summedTo(tape, product(tape, x, x), shape));
}

/// Elements that tie for the maximum, as quantized ones often do, share its gradient.
Value& maximumTo(Tape& tape, Value& x, const Shape& shape) {
    Value& result = largestIn(tape, x, shape);
    const float* peaks = expanded(tape, result, x.shape, x.layout).data;
    const Fresh winners = tape.fresh(x.shape, x.layout, false);
    vectorized(x.size,
               [=, values = x.data, wins = winners.data](size_t i) { wins[i] = values[i] == peaks[i] ? 1 : 0; });
    Value& shares = quotient(tape, winners.value, summedTo(tape, winners.value, shape));
    Value& carrier = summedTo(tape, product(tape, x, shares), shape);
    carrier.data = result.data;  // the sum has the right gradient, but its rounding may differ
    return carrier;
}

Value& minimumTo(Tape& tape, Value& x, const Shape& shape) {
    return scaled(tape, maximumTo(tape, scaled(tape, x, -1), shape), -1);
}

Operator reducing(Reduction reduce) {
    return {[=](Call& call) {
        Value& x = call.input(0);
        const Shape axes =
            call.optional(1) != nullptr ? call.input(1).tensor.toIntegers() : call.node.attribute<Shape>("axes");
        if (axes.empty() && call.node.integer("noop_with_empty_axes") != 0) return call.give(x);
        Shape kept;
        Shape collapsed = x.shape;
        for (size_t axis = 0; axis < collapsed.size(); ++axis) {
            if (axes.empty() || std::ranges::any_of(axes, [&](int64_t named) { return axisIn(x, named) == axis; })) {
                collapsed[axis] = 1;
            } else {
                kept.push_back(collapsed[axis]);
            }
        }
        Value& result = reduce(call.tape, x, collapsed);
        call.give(call.node.integer("keepdims", 1) != 0 ? result : call.tape.reshaped(result, kept));
    }};
}

Operator globalPool(Reduction reduce) {
    return {[=](Call& call) { call.give(reduce(call.tape, call.input(0), collapsedFrom(call.input(0), 2))); }};
}

void softmax(Call& call) {
    Tape& tape = call.tape;
    Value& x = call.input(0);
    Shape rows = x.shape;
    rows.at(axisIn(x, call.node.integer("axis", -1))) = 1;
    Value& shifted = difference(tape, x, largestIn(tape, x, rows));
    Value& powers = exponentials(tape, shifted);
    Value& total = summedTo(tape, powers, rows);
    call.give(call.node.is("Softmax") ? quotient(tape, powers, total)
                                      : difference(tape, shifted, logarithms(tape, total)));
}

Value& dividedByDeviation(Call& call, Value& x, Value& variance) {
    const float epsilon = call.node.attribute("epsilon", 1e-5F);
    Value& inverse = mapped(
        call.tape, variance, [=](float v) { return 1 / std::sqrt(v + epsilon); },
        [](float, float y) { return -y * y * y / 2; });
    return product(call.tape, x, inverse);
}

Value& standardized(Call& call, int64_t fromAxis) {
    Tape& tape = call.tape;
    const Shape rows = collapsedFrom(call.input(0), fromAxis);
    Value& centred = difference(tape, call.input(0), meanTo(tape, call.input(0), rows));
    return dividedByDeviation(call, centred, meanTo(tape, product(tape, centred, centred), rows));
}

/// An input with one value for each channel, shaped to broadcast.
Value& alongChannels(Call& call, size_t slot) {
    Shape shape(call.input(0).rank() - 1, 1);
    shape[0] = int64_t(call.input(slot).size);
    return call.tape.reshaped(call.input(slot), shape);
}

void layerNormalization(Call& call) {
    Value& result = product(call.tape, standardized(call, call.node.integer("axis", -1)), call.input(1));
    call.give(call.optional(2) != nullptr ? sum(call.tape, result, call.input(2)) : result);
}

void instanceNormalization(Call& call) {
    call.give(
        sum(call.tape, product(call.tape, standardized(call, 2), alongChannels(call, 1)), alongChannels(call, 2)));
}

void frozenBatchNormalization(Call& call) {
    Tape& tape = call.tape;
    Value& gain = dividedByDeviation(call, alongChannels(call, 1), alongChannels(call, 4));
    Value& offset = difference(tape, alongChannels(call, 2), product(tape, alongChannels(call, 3), gain));
    call.give(sum(tape, product(tape, call.input(0), gain), offset));
}

}  // namespace

void addReductions(OperatorTable& table) {
    const auto hasOneOutput = [](const Node& node) { return node.outputs.size() == 1; };
    table["ReduceSum"] = reducing(summedTo);
    table["ReduceMean"] = reducing(meanTo);
    table["ReduceL2"] = reducing(normTo);
    table["ReduceMax"] = reducing(maximumTo);
    table["ReduceMin"] = reducing(minimumTo);
    table["GlobalAveragePool"] = globalPool(meanTo);
    table["GlobalMaxPool"] = globalPool(maximumTo);
    table["Softmax"] = table["LogSoftmax"] = {softmax};
    table["LayerNormalization"] = {layerNormalization, kEveryInput, hasOneOutput};
    table["InstanceNormalization"] = {instanceNormalization, kEveryInput};
    table["BatchNormalization"] = {frozenBatchNormalization, kEveryInput, hasOneOutput};
}

}  // namespace equant::autodiff
