#include "core/data/samples/conform.h"

#include "core/base/diagnostic.h"
#include "core/base/simd.h"
#include "core/graph/layer.h"

#include <ranges>

namespace equant {
namespace {

constexpr Message kWrongShape{"wrong-shape", "A sample has the shape %1, but the input '%2' takes %3.",
                              "Resize the samples, or check that they belong to this model."};
constexpr Message kLossyType{"lossy-type", "The input '%1' takes %2, which cannot hold these %3 values.",
                             "Save the samples as %2."};
constexpr Message kNanSample{"nan-sample", "The values for the input '%1' include NaN.",
                             "Remove or repair that sample."};

bool fits(const Shape& shape, const Shape& declared, bool asPartOfBatch) {
    if (shape.size() != declared.size()) return false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        const bool joinsBatch = asPartOfBatch && axis == 0 && shape[0] == 1;
        if (declared[axis] >= 0 && declared[axis] != shape[axis] && !joinsBatch) return false;
    }
    return true;
}

Shape withUnitAxis(Shape shape, size_t at) {
    shape.insert(shape.begin() + ptrdiff_t(at), 1);
    return shape;
}

/// The shapes that hold the same elements in the same order, the likeliest first.
std::vector<Shape> readingsOf(const Shape& shape) {
    const Shape batched = withUnitAxis(shape, 0);
    std::vector<Shape> readings{shape, batched};
    if (!shape.empty() && shape[0] == 1) readings.emplace_back(shape.begin() + 1, shape.end());
    // Grey images often come without their channel axis.
    for (const Shape& grey : {batched, shape}) {
        if (grey.size() == 3) readings.insert(readings.end(), {withUnitAxis(grey, 1), withUnitAxis(grey, 3)});
    }
    return readings;
}

EQUANT_VECTORIZED bool holdsNan(std::span<const float> values) {
    int found = 0;
    const float* data = values.data();
#pragma omp simd reduction(| : found)
    for (size_t i = 0; i < values.size(); ++i) found |= __builtin_isnan(data[i]);
    return found != 0;
}

}  // namespace

std::optional<Tensor> fitShape(const Tensor& sample, const ValueInfo& input) {
    if (!input.shape) return sample;
    const std::vector<Shape> readings = readingsOf(sample.shape());
    for (const bool asPartOfBatch : {false, true}) {
        for (const Shape& shape : readings) {
            if (fits(shape, *input.shape, asPartOfBatch)) return sample.reshaped(shape);
        }
    }
    for (const Shape& shape : readings) {
        if (shape.size() != 4 || sample.type() == DataType::String) continue;
        for (const std::vector<int>& order : {std::vector{0, 3, 1, 2}, std::vector{0, 2, 3, 1}}) {
            const Shape turned{shape[0], shape[order[1]], shape[order[2]], shape[order[3]]};
            const int64_t channels = shape[order[1] == 3 ? 3 : 1];
            if (channels <= 4 && fits(turned, *input.shape, true)) return sample.reshaped(shape).transposed(order);
        }
    }
    return {};
}

float largestMagnitude(std::span<const float> values) {
    float largest = 0;
    const float* data = values.data();
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < values.size(); ++i) largest = std::abs(data[i]) > largest ? std::abs(data[i]) : largest;
    return largest;
}

NameSet inputsOfLayers(const Graph& graph) {
    NameSet reaching;
    for (const Node& node : graph.nodes | std::views::reverse) {
        const bool tamesInfinity =
            node.op.ends_with("Attention") ||
            node.is({"Softmax", "Sigmoid", "Exp", "Clip", "Max", "Equal", "Greater", "Less", "IsInf", "Shape", "Size"});
        const bool leadsOn =
            std::ranges::any_of(node.outputs, [&](const auto& name) { return reaching.contains(name); });
        if (isWeightedOp(node) || (leadsOn && !tamesInfinity)) reaching.insert(node.inputs.begin(), node.inputs.end());
    }
    NameSet inputs;
    for (const ValueInfo& input : graph.inputs) {
        if (reaching.contains(input.name)) inputs.insert(input.name);
    }
    return inputs;
}

Tensor conform(const Tensor& sample, const ValueInfo& input) {
    const std::optional<Tensor> shaped = fitShape(sample, input);
    if (!shaped) throw Error(failure(kWrongShape, formatShape(sample.shape()), input.name, input.shapeText()));
    if (isFloating(sample.type()) && holdsNan(sample.cast(DataType::Float).floats()))
        throw Error(failure(kNanSample, input.name));
    if (input.type == DataType::Undefined || input.type == sample.type()) return *shaped;
    Tensor converted = shaped->cast(input.type);
    if (!isFloating(input.type) && converted.toFloats() != shaped->toFloats()) {
        throw Error(failure(kLossyType, input.name, typeName(input.type), typeName(sample.type())));
    }
    return converted;
}

}  // namespace equant
