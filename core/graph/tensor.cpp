#include "core/graph/tensor.h"

#include "core/base/diagnostic.h"

#include <array>
#include <cstring>
#include <mutex>

namespace equant {
namespace {

constexpr Message kBadShape{"bad-shape", "The shape %1 is negative or holds more than %2 elements.",
                            "The file is probably damaged; export it again."};
constexpr Message kSizeMismatch{"size-mismatch", "A %1 tensor of shape %2 needs %3 bytes, but has %4.",
                                "The file is probably damaged; export it again."};

constexpr uint64_t kMostElements = uint64_t(1) << 40;

struct TypeFacts {
    std::string_view name;
    int bits;
};
constexpr std::array<TypeFacts, 27> kTypes{
    {{"unknown", 0},        {"float32", 32},  {"uint8", 8},        {"int8", 8},           {"uint16", 16},
     {"int16", 16},         {"int32", 32},    {"int64", 64},       {"string", 0},         {"bool", 8},
     {"float16", 16},       {"float64", 64},  {"uint32", 32},      {"uint64", 64},        {"complex64", 64},
     {"complex128", 128},   {"bfloat16", 16}, {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},
     {"float8e5m2fnuz", 8}, {"uint4", 4},     {"int4", 4},         {"float4e2m1", 4},     {"float8e8m0", 8},
     {"uint2", 2},          {"int2", 2}}};

const TypeFacts& factsOf(DataType type) { return kTypes[size_t(type) < kTypes.size() ? size_t(type) : 0]; }

/// Tile by tile, so that both sides stay in the cache.
template <class T>
std::vector<T> transposedMatrix(std::span<const T> values, size_t rows, size_t columns) {
    constexpr size_t kTile = 16;
    std::vector<T> result(values.size());
    for (size_t top = 0; top < rows; top += kTile) {
        const size_t bottom = std::min(top + kTile, rows);
        for (size_t column = 0; column < columns; ++column) {
            for (size_t row = top; row < bottom; ++row) result[column * rows + row] = values[row * columns + column];
        }
    }
    return result;
}

}  // namespace

std::string typeName(DataType type) { return std::string(factsOf(type).name); }
int bitsOf(DataType type) { return factsOf(type).bits; }
bool isFloating(DataType type) { return factsOf(type).name.find("float") != std::string_view::npos; }

size_t elementCount(std::span<const int64_t> shape) {
    uint64_t count = 1;
    for (const int64_t size : shape) {
        if (size < 0 || __builtin_mul_overflow(count, uint64_t(size), &count) || count > kMostElements) {
            throw Error(failure(kBadShape, formatShape({shape.begin(), shape.end()}), kMostElements));
        }
    }
    return count;
}

size_t byteCount(DataType type, const Shape& shape) { return (elementCount(shape) * bitsOf(type) + 7) / 8; }

std::string formatShape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

AxisView AxisView::of(const Shape& shape, int axis) {
    const size_t at = axis < 0 ? shape.size() + axis : axis;
    if (at >= shape.size()) return {.inner = elementCount(shape)};
    const std::span all(shape);
    return {elementCount(all.first(at)), size_t(shape[at]), elementCount(all.subspan(at + 1))};
}

Tensor::Tensor(DataType type, Shape shape, Bytes bytes)
    : m_type(type), m_shape(std::move(shape)), m_bytes(std::move(bytes)) {
    const size_t needed = byteCount(type, m_shape);
    if (bitsOf(type) != 0 && needed != byteSize()) {
        throw Error(failure(kSizeMismatch, typeName(type), formatShape(m_shape), needed, byteSize()));
    }
    const size_t alignment = std::clamp(bitsOf(type) / 8, 1, 8);
    if (reinterpret_cast<uintptr_t>(m_bytes.view.data()) % alignment != 0)
        m_bytes = Bytes::of(std::string(m_bytes.view));
}

struct Tensor::Deferred {
    std::function<Bytes()> read;
    std::mutex mutex;
    Bytes kept;
};

Tensor Tensor::deferred(DataType type, Shape shape, std::function<Bytes()> read) {
    Tensor tensor;
    tensor.m_type = type;
    tensor.m_shape = std::move(shape);
    tensor.m_deferred = std::make_shared<Deferred>();
    tensor.m_deferred->read = std::move(read);
    return tensor;
}

Tensor Tensor::loaded() const {
    if (!m_deferred) return *this;
    const std::scoped_lock lock(m_deferred->mutex);
    return {m_type, m_shape, m_deferred->kept.owner ? m_deferred->kept : m_deferred->read()};
}

const Bytes& Tensor::keptBytes() const {
    const std::scoped_lock lock(m_deferred->mutex);
    if (!m_deferred->kept.owner) m_deferred->kept = m_deferred->read();
    return m_deferred->kept;
}

// Each string is stored as its length in four bytes, then its characters.
Tensor Tensor::ofStrings(Shape shape, const std::vector<std::string>& values) {
    std::string packed;
    for (const std::string& value : values) {
        const auto length = uint32_t(value.size());
        packed.append(reinterpret_cast<const char*>(&length), sizeof length).append(value);
    }
    return {DataType::String, std::move(shape), Bytes::of(std::move(packed))};
}

std::vector<std::string> Tensor::strings() const {
    std::vector<std::string> result;
    uint32_t length = 0;
    for (std::string_view rest = bytes().view; rest.size() >= sizeof length;
         rest = rest.substr(sizeof length + length)) {
        std::memcpy(&length, rest.data(), sizeof length);
        result.emplace_back(rest.substr(sizeof length, length));
    }
    return result;
}

Tensor Tensor::transposed(const std::vector<int>& order) const {
    const size_t width = bitsOf(m_type) / 8;
    Shape shape;
    std::vector<size_t> strides;
    for (const int axis : order) {
        shape.push_back(m_shape[axis]);
        strides.push_back(AxisView::of(m_shape, axis).inner * width);
    }
    std::vector<int> moved;
    std::ranges::copy_if(order, std::back_inserter(moved), [&](int axis) { return m_shape[axis] != 1; });
    if (m_type == DataType::Float && moved.size() == 2 && moved[0] > moved[1])
        return {std::move(shape), transposedMatrix(floats(), m_shape[moved[1]], m_shape[moved[0]])};
    if (width == 1 && moved.size() == 2 && moved[0] > moved[1])
        return {m_type, std::move(shape),
                adopt(transposedMatrix(std::span(bytes().view), m_shape[moved[1]], m_shape[moved[0]]))};
    const std::string_view source = bytes().view;
    std::string result(byteSize(), '\0');
    Shape position(shape.size());
    for (size_t to = 0, from = 0; to < result.size(); to += width) {
        std::memcpy(&result[to], &source[from], width);
        for (size_t axis = shape.size(); axis-- > 0;) {
            from += strides[axis];
            if (++position[axis] < shape[axis]) break;
            from -= strides[axis] * shape[axis];
            position[axis] = 0;
        }
    }
    return {m_type, std::move(shape), Bytes::of(std::move(result))};
}

Tensor Tensor::row(size_t index) const {
    Shape shape(m_shape.begin() + 1, m_shape.end());
    if (m_type == DataType::String) {
        const std::vector<std::string> all = strings();
        const auto count = ptrdiff_t(elementCount(shape));
        const auto first = all.begin() + ptrdiff_t(index) * count;
        return ofStrings(std::move(shape), {first, first + count});
    }
    const size_t length = byteCount(m_type, shape);
    return {m_type, std::move(shape), bytes().slice(index * length, length)};
}

Tensor Tensor::concatenate(std::span<const Tensor> parts) {
    if (parts.size() == 1) return parts[0];
    Shape shape = parts[0].shape();
    shape[0] = 0;
    std::string bytes;
    bytes.reserve(parts.size() * parts[0].byteSize());
    for (const Tensor& part : parts) {
        shape[0] += part.shape()[0];
        bytes += part.bytes().view;
    }
    return {parts[0].type(), std::move(shape), Bytes::of(std::move(bytes))};
}

uint64_t Tensor::hash(uint64_t seed) const { return hashBytes(loaded().bytes().view, seed + uint64_t(m_type)); }

bool Tensor::operator==(const Tensor& other) const {
    if (m_type != other.m_type || m_shape != other.m_shape) return false;
    if (m_deferred == other.m_deferred && m_bytes.view.data() == other.m_bytes.view.data()) return true;
    return loaded().bytes().view == other.loaded().bytes().view;
}

Tensor scaledAlong(const Tensor& tensor, int axis, std::span<const float> factors) {
    const AxisView view = AxisView::of(tensor.shape(), axis);
    std::vector<float> values = tensor.toFloats();
    for (size_t run = 0; run < view.outer * view.channels; ++run) {
        const float factor = factors[run % view.channels];
        for (float& value : std::span(values).subspan(run * view.inner, view.inner)) value *= factor;
    }
    return {tensor.shape(), std::move(values)};
}

}  // namespace equant
