#pragma once

#include "core/graph/tensor.h"

#include <deque>
#include <functional>
#include <stop_token>

namespace equant::autodiff {

/// The order of elements in memory. Convolutions and pools work on, and leave behind, the second; elementwise operators
/// keep what they get. So a convolutional network is rearranged only at its ends.
enum class Layout { Plain, ChannelsLast };

/// A shape with its axes in the order of a layout.
Shape inMemoryOrder(Shape shape, Layout layout);

/// A tensor of one run. It lives until its tape is cleared.
struct Value {
    Shape shape;  ///< as the model sees it, whatever the layout
    size_t size = 0;
    Layout layout = Layout::Plain;
    const float* data = nullptr;  ///< null unless the elements are floats
    bool differentiable = false;  ///< whether it depends on a parameter
    float* gradient = nullptr;    ///< in the layout of `data`; null until a reader has added to it
    Tensor tensor;                ///< of a value that came from outside the tape
    Value* twin = nullptr;        ///< the same in the other layout, once that was needed

    [[nodiscard]] int rank() const { return int(shape.size()); }
};

/// A new value, and its elements to fill in.
struct Fresh {
    Value& value;
    float* data;
};

/// Records operations so that they can be differentiated in reverse. One tape serves one thread, and keeps its memory
/// from run to run.
class Tape {
public:
    /// Forgets all values, and takes the token that can stop the next run.
    void clear(std::stop_token stop = {});
    /// Throws Cancelled if a stop was requested.
    void check() const;

    Value& constant(const Tensor& tensor);
    Value& parameter(Shape shape, const float* data);
    Fresh fresh(Shape shape, Layout layout, bool differentiable);
    /// Uninitialized memory that lives as long as the values.
    float* allocate(size_t count);
    float* zeros(size_t count);

    /// `step` gets the gradient of `result`, which it may overwrite, and adds to those of the operands.
    void record(Value& result, std::function<void(float* gradient)> step);
    /// The gradient to add to.
    float* gradientOf(Value& value);
    /// Adds memory of this tape to a value's gradient, and may keep it.
    void handOver(float* gradient, Value& value);
    /// Propagates the gradients that have been set so far to all parameters.
    void backward();

    Value& inLayout(Value& value, Layout layout);
    Value& plain(Value& value) { return inLayout(value, Layout::Plain); }
    Value& reshaped(Value& value, Shape shape);
    /// The same elements in the same place, under another shape and layout.
    Value& reinterpreted(Value& value, Shape shape, Layout layout);
    /// Swaps the two inner axes of memory that holds `count` matrices.
    Value& transposed(Value& value, size_t count, size_t rows, Shape shape, Layout layout);
    /// A copy that outlives the tape.
    Tensor tensorOf(Value& value);

private:
    struct Block {
        std::vector<float> memory;
        size_t used = 0;
    };
    struct Record {
        Value* result;
        std::function<void(float*)> step;
    };

    Value& add(Shape shape, Layout layout, const float* data, bool differentiable);

    std::deque<Value> m_values;
    std::vector<Record> m_records;
    std::vector<Block> m_blocks;
    std::stop_token m_stop;
};

}  // namespace equant::autodiff
