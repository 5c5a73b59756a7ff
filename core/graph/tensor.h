#pragma once

#include "core/base/files.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

namespace equant {

/// Element types, numbered as ONNX numbers them.
enum class DataType : int32_t {
    Undefined = 0,
    Float = 1,
    UInt8 = 2,
    Int8 = 3,
    UInt16 = 4,
    Int16 = 5,
    Int32 = 6,
    Int64 = 7,
    String = 8,
    Bool = 9,
    Float16 = 10,
    Double = 11,
    UInt32 = 12,
    UInt64 = 13,
    BFloat16 = 16,
    Float8 = 17,
    UInt4 = 21,
    Int4 = 22,
};

std::string typeName(DataType type);
/// 0 for strings and for types that this release does not know.
int bitsOf(DataType type);
bool isFloating(DataType type);

template <class T>
constexpr DataType typeOf() {
    if constexpr (std::is_same_v<T, float>) return DataType::Float;
    if constexpr (std::is_same_v<T, double>) return DataType::Double;
    if constexpr (std::is_same_v<T, uint8_t>) return DataType::UInt8;
    if constexpr (std::is_same_v<T, int8_t>) return DataType::Int8;
    if constexpr (std::is_same_v<T, int32_t>) return DataType::Int32;
    if constexpr (std::is_same_v<T, int64_t>) return DataType::Int64;
    return DataType::Undefined;
}

using Shape = std::vector<int64_t>;

/// The number of elements. Refuses negative sizes and tensors beyond the size limit.
size_t elementCount(std::span<const int64_t> shape);
size_t byteCount(DataType type, const Shape& shape);
std::string formatShape(const Shape& shape);

/// A shape seen from one axis: `outer` blocks of `channels` runs of `inner` elements.
struct AxisView {
    size_t outer = 1;
    size_t channels = 1;
    size_t inner = 1;

    /// A negative axis counts from the end.
    static AxisView of(const Shape& shape, int axis);
};

/// An immutable array. Copies share the elements.
class Tensor {
public:
    Tensor() = default;
    Tensor(DataType type, Shape shape, Bytes bytes);

    template <class T>
    Tensor(Shape shape, std::vector<T> values) : Tensor(typeOf<T>(), std::move(shape), adopt(std::move(values))) {}

    template <class T>
    static Tensor scalar(T value) {
        return {{}, std::vector<T>{value}};
    }
    template <class T>
    static Tensor list(std::vector<T> values) {
        Shape shape{std::ssize(values)};
        return {std::move(shape), std::move(values)};
    }
    /// Its elements stay on disk. `loaded` gives them for as long as its result lives; any other use keeps them.
    static Tensor deferred(DataType type, Shape shape, std::function<Bytes()> read);
    static Tensor ofStrings(Shape shape, const std::vector<std::string>& values);

    [[nodiscard]] bool isNull() const { return m_type == DataType::Undefined; }
    [[nodiscard]] DataType type() const { return m_type; }
    [[nodiscard]] const Shape& shape() const { return m_shape; }
    [[nodiscard]] int rank() const { return int(m_shape.size()); }
    [[nodiscard]] size_t size() const { return elementCount(m_shape); }
    [[nodiscard]] const Bytes& bytes() const { return m_deferred ? keptBytes() : m_bytes; }
    [[nodiscard]] size_t byteSize() const { return m_deferred ? byteCount(m_type, m_shape) : m_bytes.view.size(); }
    [[nodiscard]] bool isDeferred() const { return m_deferred != nullptr; }
    [[nodiscard]] Tensor loaded() const;

    template <class T>
    [[nodiscard]] std::span<const T> values() const {
        if (m_type != typeOf<T>()) throw std::logic_error("a " + typeName(m_type) + " tensor was read as another type");
        return {reinterpret_cast<const T*>(bytes().view.data()), byteSize() / sizeof(T)};
    }
    [[nodiscard]] std::span<const float> floats() const { return values<float>(); }
    [[nodiscard]] std::vector<std::string> strings() const;

    /// Copies of the elements of any numeric type.
    [[nodiscard]] std::vector<float> toFloats() const;
    [[nodiscard]] std::vector<int64_t> toIntegers() const;

    [[nodiscard]] Tensor cast(DataType type) const;
    [[nodiscard]] Tensor reshaped(Shape shape) const { return {m_type, std::move(shape), bytes()}; }
    [[nodiscard]] Tensor transposed(const std::vector<int>& order) const;
    /// Element `index` along the first axis, without that axis.
    [[nodiscard]] Tensor row(size_t index) const;
    /// Joins tensors of one type along their first axis.
    static Tensor concatenate(std::span<const Tensor> parts);

    [[nodiscard]] uint64_t hash(uint64_t seed = 0) const;
    bool operator==(const Tensor& other) const;

    template <class T>
    static Bytes adopt(std::vector<T> values) {
        auto owner = std::make_shared<const std::vector<T>>(std::move(values));
        return {owner, {reinterpret_cast<const char*>(owner->data()), owner->size() * sizeof(T)}};
    }

private:
    struct Deferred;
    [[nodiscard]] const Bytes& keptBytes() const;

    DataType m_type = DataType::Undefined;
    Shape m_shape;
    Bytes m_bytes;
    std::shared_ptr<Deferred> m_deferred;
};

/// Multiplies each channel of a float tensor along `axis` by its factor.
Tensor scaledAlong(const Tensor& tensor, int axis, std::span<const float> factors);

}  // namespace equant
