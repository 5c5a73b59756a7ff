#include "core/train/autodiff/tape.h"

#include "core/base/diagnostic.h"
#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/matrix.h"

#include <algorithm>

namespace equant::autodiff {

Shape inMemoryOrder(Shape shape, Layout layout) {
    if (layout == Layout::ChannelsLast && shape.size() > 2) std::rotate(&shape[1], &shape[2], &shape.back() + 1);
    return shape;
}

void Tape::clear(std::stop_token stop) {
    m_stop = std::move(stop);
    m_values.clear();
    m_records.clear();
    // Blocks that the last run had no use for were sized for samples of another shape.
    std::erase_if(m_blocks, [](const Block& block) { return block.used == 0; });
    for (Block& block : m_blocks) block.used = 0;
}

void Tape::check() const {
    if (m_stop.stop_requested()) throw Cancelled();
}

float* Tape::allocate(size_t count) {
    constexpr size_t kLine = 16;  // floats in a cache line
    constexpr size_t kLeastBlock = size_t(1) << 18;
    const size_t padded = (count / kLine + 1) * kLine;
    auto block =
        std::ranges::find_if(m_blocks, [&](const Block& b) { return b.used + padded + kLine <= b.memory.size(); });
    if (block == m_blocks.end()) {
        block = m_blocks.insert(block, {std::vector<float>(std::max(padded + kLine, kLeastBlock))});
    }
    float* start = block->memory.data() + block->used;
    block->used += padded;
    return start + (kLine - reinterpret_cast<uintptr_t>(start) / sizeof(float) % kLine) % kLine;
}

float* Tape::zeros(size_t count) {
    float* memory = allocate(count);
    std::fill_n(memory, count, 0.F);
    return memory;
}

Value& Tape::add(Shape shape, Layout layout, const float* data, bool differentiable) {
    const size_t size = elementCount(shape);
    if (shape.size() < 3) layout = Layout::Plain;
    return m_values.emplace_back(Value{std::move(shape), size, layout, data, differentiable});
}

Value& Tape::constant(const Tensor& tensor) {
    const float* data = tensor.type() == DataType::Float ? tensor.floats().data() : nullptr;
    Value& value = add(tensor.shape(), Layout::Plain, data, false);
    value.tensor = tensor;
    return value;
}

Value& Tape::parameter(Shape shape, const float* data) { return add(std::move(shape), Layout::Plain, data, true); }

Fresh Tape::fresh(Shape shape, Layout layout, bool differentiable) {
    float* data = allocate(elementCount(shape));
    return {add(std::move(shape), layout, data, differentiable), data};
}

void Tape::record(Value& result, std::function<void(float*)> step) {
    if (result.differentiable) m_records.push_back({&result, std::move(step)});
}

float* Tape::gradientOf(Value& value) {
    if (value.gradient == nullptr) value.gradient = zeros(value.size);
    return value.gradient;
}

void Tape::handOver(float* gradient, Value& value) {
    if (!value.differentiable) return;
    if (value.gradient == nullptr) {
        value.gradient = gradient;
    } else {
        addTo(value.gradient, gradient, value.size);
    }
}

void Tape::backward() {
    for (; !m_records.empty(); m_records.pop_back()) {
        check();
        const Record& last = m_records.back();
        if (last.result->gradient != nullptr) last.step(last.result->gradient);
    }
}

Value& Tape::reinterpreted(Value& value, Shape shape, Layout layout) {
    Value& result = add(std::move(shape), layout, value.data, value.differentiable);
    record(result, [this, &value](float* gradient) { handOver(gradient, value); });
    return result;
}

Value& Tape::reshaped(Value& value, Shape shape) {
    return shape == value.shape ? value : reinterpreted(plain(value), std::move(shape), Layout::Plain);
}

Value& Tape::transposed(Value& value, size_t count, size_t rows, Shape shape, Layout layout) {
    const size_t columns = value.size / std::max<size_t>(count * rows, 1);
    if (rows <= 1 || columns <= 1) return reinterpreted(value, std::move(shape), layout);
    const auto flip = [=, this](const float* from, size_t height, size_t width) {
        float* to = allocate(count * rows * columns);
        for (size_t i = 0; i < count; ++i) transpose(from + i * rows * columns, height, width, to + i * rows * columns);
        return to;
    };
    Value& result = add(std::move(shape), layout, flip(value.data, rows, columns), value.differentiable);
    record(result, [=, this, &value](float* gradient) { handOver(flip(gradient, columns, rows), value); });
    return result;
}

Value& Tape::inLayout(Value& value, Layout layout) {
    if (value.layout == layout || value.rank() < 3) return value;
    if (value.twin == nullptr) {
        const AxisView view = AxisView::of(value.shape, 1);
        const size_t rows = layout == Layout::Plain ? view.inner : view.channels;
        value.twin = &transposed(value, view.outer, rows, value.shape, layout);
        value.twin->twin = &value;
    }
    return *value.twin;
}

Tensor Tape::tensorOf(Value& value) {
    if (!value.tensor.isNull()) return value.tensor;
    const float* data = plain(value).data;
    return {value.shape, std::vector<float>(data, data + value.size)};
}

}  // namespace equant::autodiff
