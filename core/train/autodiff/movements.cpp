#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/operators.h"

#include <algorithm>

// Operators that only move elements. Running one in ONNX Runtime on the positions of its input's elements shows where
// each goes, so every mode and attribute means here just what it means there.
namespace equant::autodiff {
namespace {

/// `length` neighbouring elements of an output, which lie `step` apart in one input.
struct Stretch {
    uint32_t slot;
    uint32_t from;
    uint32_t to;
    uint32_t length = 1;
    uint32_t step = 1;
};

struct Movement {
    Shape shape;
    Layout layout = Layout::Plain;
    std::vector<Stretch> stretches;
    bool hasFiller = false;  ///< some elements come from no input
};

// A float holds 24 bits exactly, so larger positions are traced in two digits.
constexpr int kDigitBits = 23;

/// The node's outputs for data inputs that hold one digit of each element's position in memory, counted from 1.
std::vector<Tensor> traceDigit(Call& call, size_t dataInputs, int shift) {
    std::vector<Tensor> inputs = call.inputTensors();
    Tape scratch;
    size_t position = 1;
    for (size_t slot = 0; slot < dataInputs; ++slot) {
        const Fresh digits = scratch.fresh(call.input(slot).shape, call.input(slot).layout, false);
        for (size_t i = 0; i < digits.value.size; ++i)
            digits.data[i] = float((position++ >> shift) % (1U << kDigitBits));
        inputs[slot] = scratch.tensorOf(digits.value);
    }
    if (call.node.is("Pad") && call.optional(2) != nullptr) inputs[2] = Tensor::scalar(0.F);
    return call.runner.run(inputs);
}

void appendElement(std::vector<Stretch>& stretches, Stretch element) {
    if (!stretches.empty()) {
        Stretch& last = stretches.back();
        const bool follows =
            last.slot == element.slot && last.to + last.length == element.to && element.from >= last.from;
        if (follows && last.length == 1) last.step = element.from - last.from;
        if (follows && last.from + last.length * last.step == element.from) {
            ++last.length;
            return;
        }
    }
    stretches.push_back(element);
}

std::vector<Movement> traceMovements(Call& call, size_t dataInputs) {
    std::vector<size_t> starts{1};
    for (size_t slot = 0; slot < dataInputs; ++slot) starts.push_back(starts.back() + call.input(slot).size);
    const std::vector<Tensor> low = traceDigit(call, dataInputs, 0);
    const auto high =
        starts.back() >> kDigitBits > 0 ? traceDigit(call, dataInputs, kDigitBits) : std::vector<Tensor>();
    std::vector<Movement> movements;
    for (size_t output = 0; output < low.size(); ++output) {
        const bool keepsAxes = low[output].rank() == call.input(0).rank() && !call.node.is("Transpose");
        Movement movement{low[output].shape(), keepsAxes ? call.input(0).layout : Layout::Plain};
        Tape scratch;
        const auto inMemory = [&](const Tensor& t) {
            return scratch.inLayout(scratch.constant(t), movement.layout).data;
        };
        const float* lows = inMemory(low[output]);
        const float* highs = high.empty() ? nullptr : inMemory(high[output]);
        for (size_t to = 0, size = low[output].size(); to < size; ++to) {
            const size_t position = size_t(lows[to]) + (highs != nullptr ? size_t(highs[to]) << kDigitBits : 0);
            movement.hasFiller |= position == 0;
            if (position == 0) continue;
            const size_t slot = std::ranges::upper_bound(starts, position) - starts.begin() - 1;
            appendElement(movement.stretches, {uint32_t(slot), uint32_t(position - starts[slot]), uint32_t(to)});
        }
        movements.push_back(std::move(movement));
    }
    return movements;
}

void moveElements(Call& call) {
    const size_t dataInputs = call.node.is("Concat") ? call.inputs.size() : 1;
    for (const Movement& movement : call.remembered(dataInputs, [&] { return traceMovements(call, dataInputs); })) {
        const Fresh result = call.tape.fresh(movement.shape, movement.layout, true);
        if (movement.hasFiller) {
            const Value* filler = call.optional(2);
            std::fill_n(result.data, result.value.size, filler != nullptr && filler->size > 0 ? filler->data[0] : 0);
        }
        for (const Stretch& stretch : movement.stretches) {
            const float* from = call.inputs[stretch.slot]->data + stretch.from;
            float* to = result.data + stretch.to;
            if (stretch.step == 1) std::copy_n(from, stretch.length, to);
            for (size_t i = 0; stretch.step != 1 && i < stretch.length; ++i) to[i] = from[i * stretch.step];
        }
        call.tape.record(result.value, [&movement, &tape = call.tape, inputs = call.inputs](float* gradient) {
            for (const Stretch& stretch : movement.stretches) {
                if (!inputs[stretch.slot]->differentiable) continue;
                float* sums = tape.gradientOf(*inputs[stretch.slot]) + stretch.from;
                const float* moved = gradient + stretch.to;
                if (stretch.step == 1) addTo(sums, moved, stretch.length);
                for (size_t i = 0; stretch.step != 1 && i < stretch.length; ++i) sums[i * stretch.step] += moved[i];
            }
        });
        call.give(result.value);
    }
}

void reshape(Call& call) {
    const Shape& shape = call.remembered(1, [&] { return call.runner.run(call.inputTensors())[0].shape(); });
    call.give(call.tape.reshaped(call.input(0), shape));
}

void passOn(Call& call) { call.give(call.input(0)); }

}  // namespace

void addMovements(OperatorTable& table) {
    for (const char* op : {"Transpose", "Slice", "Split", "Gather", "GatherElements", "GatherND", "Pad", "Expand",
                           "Tile", "DepthToSpace", "SpaceToDepth", "Trilu"}) {
        table[op] = {moveElements};
    }
    table["Concat"] = {moveElements, kEveryInput};
    for (const char* op : {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}) table[op] = {reshape};
    table["Identity"] = {passOn};
    table["Dropout"] = {passOn, 1, [](const Node& node) { return node.outputs.size() == 1 && node.input(2).empty(); }};
    table["Cast"] = {passOn, 1, [](const Node& node) { return DataType(node.integer("to")) == DataType::Float; }};
}

}  // namespace equant::autodiff
