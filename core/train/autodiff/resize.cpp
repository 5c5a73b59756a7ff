#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/operators.h"

#include <algorithm>
#include <numeric>

// Resizing is linear and acts on each axis by itself. So resizing an identity matrix in ONNX Runtime gives the weights
// along an axis, for any interpolation and any convention of coordinates.
namespace equant::autodiff {
namespace {

struct AxisWeights {
    struct Entry {
        size_t from;
        size_t to;
        float weight;
    };

    size_t axis = 0;
    int64_t size = 0;
    std::vector<Entry> entries;
};

std::vector<AxisWeights> traceResize(Call& call) {
    const Shape& shape = call.input(0).shape;
    const bool bySizes = call.optional(3) != nullptr && call.input(3).size > 0;
    const std::vector<float> goals = call.tape.tensorOf(call.input(bySizes ? 3 : 2)).toFloats();
    Shape axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    axes = call.node.attribute("axes", axes);
    Node probe = call.node;
    probe.attributes.erase("axes");
    probe.inputs = bySizes ? Names{"identity", "", "", "sizes"} : Names{"identity", "", "scales"};
    const NodeRunner runner(call.runner.model(), probe);
    std::vector<AxisWeights> result;
    for (size_t i = 0; i < axes.size(); ++i) {
        const size_t axis = (axes[i] + shape.size()) % shape.size();
        const int64_t size = shape[axis];
        if (goals[i] == (bySizes ? float(size) : 1)) continue;
        std::vector<float> identity(size * size);
        for (int64_t k = 0; k < size; ++k) identity[k * size + k] = 1;
        const Tensor resized = runner.run({Tensor({size, size}, std::move(identity)), Tensor(),
                                           bySizes ? Tensor() : Tensor::list<float>({1, goals[i]}),
                                           Tensor::list<int64_t>({size, int64_t(goals[i])})})[0];
        AxisWeights weights{axis, resized.shape()[1]};
        const auto matrix = resized.floats();
        for (size_t k = 0; k < matrix.size(); ++k) {
            if (matrix[k] != 0) weights.entries.push_back({k / weights.size, k % weights.size, matrix[k]});
        }
        result.push_back(std::move(weights));
    }
    return result;
}

/// Adds the interpolation of `from` to `to`; `backward` applies the transposed weights.
EQUANT_KERNEL void interpolate(const AxisWeights& weights, AxisView view, const float* from, float* to, bool backward) {
    for (size_t outer = 0; outer < view.outer; ++outer) {
        for (const AxisWeights::Entry& entry : weights.entries) {
            const size_t input = (outer * view.channels + entry.from) * view.inner;
            const size_t output = (outer * weights.size + entry.to) * view.inner;
            const float* source = from + (backward ? output : input);
            float* sums = to + (backward ? input : output);
#pragma omp simd
            for (size_t i = 0; i < view.inner; ++i) sums[i] += entry.weight * source[i];
        }
    }
}

Value& resizedAlong(Tape& tape, Value& input, const AxisWeights& weights) {
    Value& x = weights.axis < 2 ? tape.plain(input) : input;
    const int axisInMemory = int(weights.axis) - (x.layout == Layout::ChannelsLast ? 1 : 0);
    const AxisView view = AxisView::of(inMemoryOrder(x.shape, x.layout), axisInMemory);
    Shape shape = x.shape;
    shape[weights.axis] = weights.size;
    const Fresh y = tape.fresh(shape, x.layout, x.differentiable);
    std::fill_n(y.data, y.value.size, 0.F);
    interpolate(weights, view, x.data, y.data, false);
    tape.record(y.value,
                [&, view](float* gradient) { interpolate(weights, view, gradient, tape.gradientOf(x), true); });
    return y.value;
}

void resize(Call& call) {
    Value* result = call.inputs[0];
    for (const AxisWeights& weights : call.remembered(1, [&] { return traceResize(call); })) {
        result = &resizedAlong(call.tape, *result, weights);
    }
    call.give(*result);
}

bool isSeparable(const Node& node) {
    return node.attribute<std::string>("coordinate_transformation_mode") != "tf_crop_and_resize" &&
           node.attribute<std::string>("keep_aspect_ratio_policy", "stretch") == "stretch";
}

}  // namespace

void addResize(OperatorTable& table) { table["Resize"] = {resize, 1, isSeparable}; }

}  // namespace equant::autodiff
