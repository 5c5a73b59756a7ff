#include "core/quant/quantizer.h"

#include "core/base/simd.h"
#include "core/quant/pairs.h"

#include <array>
#include <bit>
#include <cmath>

namespace equant {
namespace {

constexpr int32_t kLargestFloat8 = 448;
/// For tensors that are all zero. Small, so that a bias beside them keeps its digits, yet a product of two is normal.
constexpr float kSmallestScale = 1e-12F;

/// The nearest e4m3 number, ties to even, saturating.
float roundToFloat8(float value) {
    const float magnitude = std::min(std::abs(value), float(kLargestFloat8));
    const float step = std::ldexp(1.F, std::max(std::ilogb(magnitude), -6) - 3);
    return std::copysign(std::nearbyint(magnitude / step) * step, value);
}

int32_t float8Bits(float rounded) {
    const float magnitude = std::abs(rounded);
    const int exponent = std::max(std::ilogb(magnitude), -6);
    return (std::signbit(rounded) ? 0x80 : 0) + ((exponent + 6) << 3) + int(std::ldexp(magnitude, 3 - exponent));
}

/// The one rounding: `clamp(round(value / scale), low, high)`. It divides, as ONNX does, since a reciprocal can differ
/// at ties.
[[gnu::always_inline]] inline float roundedCode(float value, float scale, float low, float high, Rounding rounding) {
    // Adding and subtracting 1.5 × 2^23 rounds to even, and vectorizes on every CPU.
    constexpr float kShift = 0x1.8p23F;
    const float quotient = value / scale;
    const float raised = quotient > low ? quotient : low;
    const float exact = raised < high ? raised : high;
    const float even = (exact + kShift) - kShift;
    if (rounding == Rounding::HalfEven) return even;
    const float outward = 1 - 2 * float(int(rounding == Rounding::HalfAway) & int(exact < 0));
    return even + outward * float(int((exact - even) * outward == 0.5F));
}

EQUANT_VECTORIZED void roundAndScale(const float* values, float* result, size_t count, float scale, float low,
                                     float high, float factor, Rounding rounding) {
    if (rounding != Rounding::HalfEven) {
        for (size_t i = 0; i < count; ++i) result[i] = roundedCode(values[i], scale, low, high, rounding) * factor;
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; ++i)
        result[i] = roundedCode(values[i], scale, low, high, Rounding::HalfEven) * factor;
}

/// For elements that each have a scale of their own, with ties to even. The result is less the zero points.
EQUANT_VECTORIZED void roundAcross(const float* values, float* result, size_t count, const float* scales,
                                   const int32_t* zeros, int32_t low, int32_t high) {
#pragma omp simd
    for (size_t i = 0; i < count; ++i)
        result[i] =
            roundedCode(values[i], scales[i], float(low - zeros[i]), float(high - zeros[i]), Rounding::HalfEven);
}

bool roundsAcross(const Quantizer& quantizer) {
    return quantizer.scheme.rounding == Rounding::HalfEven && quantizer.scheme.precision != Precision::Float8;
}

void roundToGrid(const Quantizer& quantizer, std::span<const float> values, std::span<float> result, size_t index,
                 float factor) {
    const float scale = quantizer.scales[index];
    if (quantizer.scheme.precision == Precision::Float8) {
        std::ranges::transform(values, result.begin(),
                               [&](float value) { return roundToFloat8(value / scale) * factor; });
        return;
    }
    const int32_t zero = quantizer.zeroPoints[index];
    roundAndScale(values.data(), result.data(), values.size(), scale, float(quantizer.lowest() - zero),
                  float(quantizer.highest() - zero), factor, quantizer.scheme.rounding);
}

Tensor withBoundedPairs(const Quantizer& quantizer, const Tensor& tensor) {
    if (!quantizer.pairAxis) return tensor;
    std::vector<float> values = tensor.toFloats();
    const size_t stride = quantizer.scales.size() > 1 ? 1 : 0;
    forEachPair(tensor.shape(), *quantizer.pairAxis, [&](size_t first, size_t second, size_t output) {
        boundPair(values[first], values[second], quantizer.scales[output * stride]);
    });
    return {tensor.shape(), std::move(values)};
}

int codeBits(const Scheme& scheme) { return scheme.usedBits > 0 ? scheme.usedBits : bitsOf(scheme.precision); }

template <class T>
Bytes narrowedTo(std::span<const int32_t> values) {
    std::vector<T> narrow(values.size());
    T* const result = narrow.data();
    const int32_t* const wide = values.data();
    const size_t count = values.size();
#pragma omp simd
    for (size_t i = 0; i < count; ++i) result[i] = T(wide[i]);
    return Tensor::adopt(std::move(narrow));
}

}  // namespace

int bitsOf(Precision precision) { return std::array{4, 8, 16, 8, 32, 8}.at(size_t(precision)); }

EQUANT_VECTORIZED static Range rangeOf(const float* values, size_t count) {
    float low = Range().min;
    float high = Range().max;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; ++i) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    return {low, high};
}

Range Range::of(std::span<const float> values) {
    if (values.size() >= 16) return rangeOf(values.data(), values.size());
    Range range;
    for (const float value : values) range = range.united({value, value});
    return range;
}

Quantizer Quantizer::fit(const Scheme& scheme, std::span<const Range> ranges, std::optional<int> axis,
                         int64_t blockSize) {
    Quantizer result{.scheme = scheme, .axis = axis, .blockSize = blockSize};
    const int32_t low = result.lowest();
    const int32_t high = result.highest();
    const bool symmetric = scheme.symmetric || scheme.precision == Precision::Float8;
    const int32_t middle = scheme.isSigned || scheme.precision == Precision::Float8 ? 0 : (high + 1) / 2;
    for (const Range& given : ranges) {
        const Range range = given.withZero();
        double scale =
            symmetric ? double(range.magnitude()) / (high - middle) : (double(range.max) - range.min) / (high - low);
        scale = std::clamp(scale, double(kSmallestScale), 1e36);
        // The slack keeps a range that was read back from such a scale from doubling it.
        if (scheme.powerOfTwo) scale = std::exp2(std::ceil(std::log2(scale) - 1e-6));
        result.scales.push_back(float(scale));
        const double zero = std::clamp(std::nearbyint(low - range.min / scale), double(low), double(high));
        result.zeroPoints.push_back(symmetric ? middle : int32_t(zero));
    }
    return result;
}

int32_t Quantizer::lowest() const {
    if (scheme.precision == Precision::Float8) return -kLargestFloat8;
    return (scheme.isSigned ? -(1 << (codeBits(scheme) - 1)) : 0) + int(scheme.narrow);
}

int32_t Quantizer::highest() const {
    if (scheme.precision == Precision::Float8) return kLargestFloat8;
    return (1 << (codeBits(scheme) - int(scheme.isSigned))) - 1;
}

DataType Quantizer::storage() const {
    switch (scheme.precision) {
        case Precision::Int4: return scheme.isSigned ? DataType::Int4 : DataType::UInt4;
        case Precision::Int8: return scheme.isSigned ? DataType::Int8 : DataType::UInt8;
        case Precision::Int16: return scheme.isSigned ? DataType::Int16 : DataType::UInt16;
        case Precision::Float8: return DataType::Float8;
        default: return DataType::Float;
    }
}

Range Quantizer::range(size_t index) const {
    return Range{float(lowest() - zeroPoints[index]), float(highest() - zeroPoints[index])}.scaled(scales[index]);
}

Shape Quantizer::scaleShape(const Shape& tensorShape) const {
    if (!axis) return {};
    if (blockSize == 0) return {tensorShape[*axis]};
    Shape shape = tensorShape;
    shape[*axis] = (shape[*axis] + blockSize - 1) / blockSize;
    return shape;
}

bool Quantizer::forEachRow(const Shape& shape, const std::function<void(size_t, size_t, size_t)>& visit) const {
    if (!axis || elementCount(shape) == 0) return false;
    const AxisView view = AxisView::of(shape, *axis);
    if (blockSize == 0) {
        for (size_t row = 0; view.inner == 1 && row < view.outer; ++row) visit(row * view.channels, view.channels, 0);
        return view.inner == 1;
    }
    const size_t blocks = (view.channels + blockSize - 1) / blockSize;
    for (size_t row = 0; row < view.outer * view.channels; ++row)
        visit(row * view.inner, view.inner,
              (row / view.channels * blocks + row % view.channels / blockSize) * view.inner);
    return true;
}

void Quantizer::fake(std::span<const float> values, std::span<float> result, size_t index) const {
    roundToGrid(*this, values, result, index, scales[index]);
}

float Quantizer::fake(float value, size_t index) const {
    fake({&value, 1}, {&value, 1}, index);
    return value;
}

Tensor Quantizer::fake(const Tensor& tensor) const {
    const Tensor bounded = withBoundedPairs(*this, tensor);
    const std::span<const float> values = bounded.floats();
    std::vector<float> result(values.size());
    const auto fakeRow = [&](size_t offset, size_t length, size_t first) {
        roundAcross(&values[offset], &result[offset], length, &scales[first], &zeroPoints[first], lowest(), highest());
#pragma omp simd
        for (size_t i = 0; i < length; ++i) result[offset + i] *= scales[first + i];
    };
    if (!roundsAcross(*this) || !forEachRow(tensor.shape(), fakeRow)) {
        forEachRun(tensor.shape(), [&](size_t offset, size_t length, size_t index) {
            fake(values.subspan(offset, length), std::span(result).subspan(offset, length), index);
        });
    }
    return {tensor.shape(), std::move(result)};
}

Tensor Quantizer::encode(const Tensor& tensor, DataType type) const {
    const Tensor bounded = withBoundedPairs(*this, tensor);
    const std::span<const float> values = bounded.floats();
    std::vector<int32_t> codes(values.size());
    std::vector<float> rounded;
    const auto encodeRow = [&](size_t offset, size_t length, size_t first) {
        rounded.resize(length);
        roundAcross(&values[offset], rounded.data(), length, &scales[first], &zeroPoints[first], lowest(), highest());
#pragma omp simd
        for (size_t i = 0; i < length; ++i) codes[offset + i] = int32_t(rounded[i]) + zeroPoints[first + i];
    };
    const auto encodeRun = [&](size_t offset, size_t length, size_t index) {
        rounded.resize(length);
        roundToGrid(*this, values.subspan(offset, length), rounded, index, 1);
        if (type == DataType::Float8) {
            std::ranges::transform(rounded, &codes[offset], float8Bits);
            return;
        }
        const int32_t zero = zeroPoints[index];
#pragma omp simd
        for (size_t i = 0; i < length; ++i) codes[offset + i] = int32_t(rounded[i]) + zero;
    };
    if (!roundsAcross(*this) || !forEachRow(tensor.shape(), encodeRow)) forEachRun(tensor.shape(), encodeRun);
    return packIntegers(type, tensor.shape(), codes);
}

Tensor packIntegers(DataType type, Shape shape, std::span<const int32_t> values) {
    if (bitsOf(type) == 32) return {type, std::move(shape), narrowedTo<int32_t>(values)};
    if (bitsOf(type) == 16) return {type, std::move(shape), narrowedTo<uint16_t>(values)};
    if (bitsOf(type) == 8) return {type, std::move(shape), narrowedTo<uint8_t>(values)};
    std::vector<uint8_t> nibbles((values.size() + 1) / 2);
    for (size_t i = 0; i < values.size(); ++i) nibbles[i / 2] |= (values[i] & 0xF) << (i % 2 * 4);
    return {type, std::move(shape), Tensor::adopt(std::move(nibbles))};
}

}  // namespace equant
