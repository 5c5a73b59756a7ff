#include "core/base/diagnostic.h"
#include "core/graph/tensor.h"

#include <Eigen/Core>

namespace equant {
namespace {

constexpr Message kNoConversion{"no-conversion", "Values of type %1 cannot be converted.",
                                "Save the data in the type that the model takes."};

/// Calls `work` with a value of the C++ type that stands for `type`.
template <class Result>
Result withType(DataType type, const auto& work) {
    // NOLINTBEGIN(bugprone-branch-clone): each branch passes another type
    switch (type) {
        case DataType::Float: return work(float());
        case DataType::Double: return work(double());
        case DataType::Float16: return work(Eigen::half());
        case DataType::BFloat16: return work(Eigen::bfloat16());
        case DataType::Bool:
        case DataType::UInt8: return work(uint8_t());
        case DataType::Int8: return work(int8_t());
        case DataType::UInt16: return work(uint16_t());
        case DataType::Int16: return work(int16_t());
        case DataType::UInt32: return work(uint32_t());
        case DataType::Int32: return work(int32_t());
        case DataType::UInt64: return work(uint64_t());
        case DataType::Int64: return work(int64_t());
        default: throw Error(failure(kNoConversion, typeName(type)));
    }
    // NOLINTEND(bugprone-branch-clone)
}

template <class To, class From>
To convertOne(From value) {
    if constexpr (!std::is_arithmetic_v<From>) {
        return convertOne<To>(float(value));
    } else if constexpr (!std::is_arithmetic_v<To>) {
        return To(float(value));
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        return std::abs(value) < From(9e18) ? To(int64_t(value)) : To();
    } else {
        return To(value);
    }
}

/// Two values share a byte, the earlier one in its low half.
template <class To>
std::vector<To> unpackNibbles(const Tensor& tensor) {
    const auto* packed = reinterpret_cast<const uint8_t*>(tensor.bytes().view.data());
    const int signBit = tensor.type() == DataType::Int4 ? 8 : 0;
    std::vector<To> result(tensor.size());
    for (size_t i = 0; i < result.size(); ++i) {
        const int nibble = (packed[i / 2] >> (i % 2 * 4)) & 15;
        result[i] = To((nibble ^ signBit) - signBit);
    }
    return result;
}

template <class To>
std::vector<To> convertAll(const Tensor& tensor) {
    if (tensor.type() == DataType::Int4 || tensor.type() == DataType::UInt4) return unpackNibbles<To>(tensor);
    return withType<std::vector<To>>(tensor.type(), [&]<class From>(From) {
        const auto* first = reinterpret_cast<const From*>(tensor.bytes().view.data());
        std::vector<To> result(tensor.size());
        std::transform(first, first + result.size(), result.begin(), [](From value) { return convertOne<To>(value); });
        return result;
    });
}

}  // namespace

std::vector<float> Tensor::toFloats() const { return convertAll<float>(*this); }
std::vector<int64_t> Tensor::toIntegers() const { return convertAll<int64_t>(*this); }

Tensor Tensor::cast(DataType type) const {
    if (type == m_type) return *this;
    if (type == DataType::Float) return {m_shape, toFloats()};
    // Going through the widest type of the family keeps the number of conversion loops small.
    const auto narrow = [&](const auto& wide) {
        return withType<Bytes>(type, [&]<class To>(To) {
            std::vector<To> result(wide.size());
            std::ranges::transform(wide, result.begin(), [](auto value) { return convertOne<To>(value); });
            return adopt(std::move(result));
        });
    };
    return {type, m_shape, isFloating(type) ? narrow(convertAll<double>(*this)) : narrow(toIntegers())};
}

}  // namespace equant
