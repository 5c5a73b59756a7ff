#pragma once

#include "core/base/enum_names.h"
#include "core/graph/tensor.h"

#include <algorithm>
#include <functional>
#include <limits>

namespace equant {

/// Dynamic is only ever asked for, and no Scheme has it: the tensor stays in float, and its reader quantizes it.
enum class Precision { Int4, Int8, Int16, Float8, Float, Dynamic };
constexpr auto enumNames(Precision) { return namesOf("int4", "int8", "int16", "fp8", "float", "dynamic"); }
int bitsOf(Precision precision);

enum class Rounding { HalfEven, HalfAway, HalfUp };
constexpr auto enumNames(Rounding) { return namesOf("half-even", "half-away", "half-up"); }

/// Observed or chosen bounds of real values. It starts empty.
struct Range {
    float min = std::numeric_limits<float>::infinity();
    float max = -std::numeric_limits<float>::infinity();

    static Range of(std::span<const float> values);
    static Range unbounded() { return {Range().max, Range().min}; }
    [[nodiscard]] bool empty() const { return min > max; }
    [[nodiscard]] float magnitude() const { return empty() ? 0 : std::max(-min, max); }
    [[nodiscard]] Range united(Range other) const { return {std::min(min, other.min), std::max(max, other.max)}; }
    [[nodiscard]] Range withZero() const { return united({0, 0}); }
    [[nodiscard]] Range clampedTo(Range limits) const {
        return {std::clamp(min, limits.min, limits.max), std::clamp(max, limits.min, limits.max)};
    }
    [[nodiscard]] Range scaled(float factor) const { return {min * factor, max * factor}; }

    bool operator==(const Range&) const = default;
    void fields(auto& field) { field("min", min)("max", max); }
};

/// What kind of quantizer a tensor gets, before any scale is chosen.
struct Scheme {
    Precision precision = Precision::Int8;
    bool isSigned = false;
    bool symmetric = false;
    bool powerOfTwo = false;
    bool narrow = false;  ///< leaves out the lowest code, so that the grid is the same on both sides
    int usedBits = 0;     ///< fewer bits than the precision has; 0 uses all
    Rounding rounding = Rounding::HalfEven;

    bool operator==(const Scheme&) const = default;
    void fields(auto& field) {
        field("precision", precision)("signed", isSigned)("symmetric", symmetric)("powerOfTwo", powerOfTwo);
        field("narrow", narrow)("usedBits", usedBits)("rounding", rounding);
    }
};

/// `code = clamp(round(x / scale) + zeroPoint, lowest, highest)`, with one scale for the tensor, for each channel along
/// `axis`, or for each block of `blockSize` along it. In fp8 the codes are the format's numbers instead.
struct Quantizer {
    Scheme scheme;
    std::vector<float> scales;
    std::vector<int32_t> zeroPoints;
    std::optional<int> axis;
    int64_t blockSize = 0;
    /// For weights whose neighbours must keep the bound of pairs.h: their axis of inputs. The bound is part of the
    /// grid, so whatever is rounded as a whole tensor keeps it.
    std::optional<int> pairAxis;

    /// One scale for each range. Every range is widened to hold zero, which stays exact.
    static Quantizer fit(const Scheme& scheme, std::span<const Range> ranges, std::optional<int> axis = {},
                         int64_t blockSize = 0);
    static Quantizer fit(const Scheme& scheme, Range range) { return fit(scheme, {&range, 1}); }

    [[nodiscard]] int32_t lowest() const;
    [[nodiscard]] int32_t highest() const;
    /// The ONNX type of exactly this width.
    [[nodiscard]] DataType storage() const;
    /// The real values that the codes of one scale span.
    [[nodiscard]] Range range(size_t index = 0) const;
    [[nodiscard]] Shape scaleShape(const Shape& tensorShape) const;

    /// Calls `visit(offset, length, scale index)` for each run of elements that share a scale.
    void forEachRun(const Shape& shape, const auto& visit) const {
        const AxisView view = axis ? AxisView::of(shape, *axis) : AxisView{.inner = elementCount(shape)};
        const size_t blocks = blockSize > 0 ? (view.channels + blockSize - 1) / blockSize : 0;
        for (size_t run = 0; run < view.outer * view.channels; ++run) {
            const size_t channel = run % view.channels;
            if (blockSize == 0) {
                visit(run * view.inner, view.inner, channel);
                continue;
            }
            const size_t first = (run / view.channels * blocks + channel / blockSize) * view.inner;
            for (size_t i = 0; i < view.inner; ++i) visit(run * view.inner + i, 1, first + i);
        }
    }

    /// Where neighbouring elements have consecutive scales, as in a MatMul's weights, runs would be one element long.
    /// There this calls `visit(offset, length, first scale index)` for each row; elsewhere it returns false.
    bool forEachRow(const Shape& shape, const std::function<void(size_t, size_t, size_t)>& visit) const;

    /// Quantizes and dequantizes `values` with scale `index`. `result` may be `values` itself.
    void fake(std::span<const float> values, std::span<float> result, size_t index = 0) const;
    [[nodiscard]] float fake(float value, size_t index = 0) const;
    [[nodiscard]] Tensor fake(const Tensor& tensor) const;
    /// The codes, stored as `type`: the quantizer's own storage or a wider one.
    [[nodiscard]] Tensor encode(const Tensor& tensor, DataType type) const;

    bool operator==(const Quantizer&) const = default;
    void fields(auto& field) {
        field("scheme", scheme)("scales", scales)("zeroPoints", zeroPoints)("axis", axis)("blockSize", blockSize);
        field("pairAxis", pairAxis);
    }
};

/// Whole numbers as a tensor of an integer type, or of fp8 when they are all zero.
Tensor packIntegers(DataType type, Shape shape, std::span<const int32_t> values);

}  // namespace equant
