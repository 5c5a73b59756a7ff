#include "core/data/formats/npy.h"

#include "core/base/diagnostic.h"
#include "core/base/encoding.h"
#include "core/base/text.h"

#include <cstring>
#include <map>
#include <numeric>

namespace equant {
namespace {

constexpr Message kNotNpy{"not-npy", "This is not a NumPy array, or it is cut short.",
                          "Save it again with numpy.save."};
constexpr Message kPickled{"pickled-array", "It holds pickled Python objects, which are never loaded.",
                           "Save plain numeric arrays, one file for each sample if their shapes differ."};
constexpr Message kNpyType{"npy-type", "Its element type '%1' is not supported.", "Save it as numbers or as strings."};

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLongestHeader = 1 << 16;
constexpr size_t kMostAxes = 32;

const std::map<std::string, DataType, std::less<>>& npyTypes() {
    static const std::map<std::string, DataType, std::less<>> types{
        {"f2", DataType::Float16}, {"f4", DataType::Float},  {"f8", DataType::Double}, {"b1", DataType::Bool},
        {"i1", DataType::Int8},    {"i2", DataType::Int16},  {"i4", DataType::Int32},  {"i8", DataType::Int64},
        {"u1", DataType::UInt8},   {"u2", DataType::UInt16}, {"u4", DataType::UInt32}, {"u8", DataType::UInt64}};
    return types;
}

/// What follows `'key':` in the header, which is a Python dictionary.
std::string_view entryOf(std::string_view header, std::string_view key) {
    const size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) throw Error(failure(kNotNpy));
    return trimmed(header.substr(colon + 1));
}

Shape parseShape(std::string_view text) {
    const size_t end = text.find(')');
    if (!text.starts_with('(') || end == std::string_view::npos) throw Error(failure(kNotNpy));
    Shape shape;
    for (text = trimmed(text.substr(1, end - 1)); !text.empty();) {
        const size_t comma = std::min(text.find(','), text.size() - 1);
        const auto size = parseInteger(trimmed(text.substr(0, text.find_first_of(",L"))));
        if (!size || shape.size() == kMostAxes) throw Error(failure(kNotNpy));
        shape.push_back(*size);
        text = trimmed(text.find(',') == std::string_view::npos ? "" : text.substr(comma + 1));
    }
    return shape;
}

void parseType(std::string_view text, NpyHeader& header) {
    if (text.size() < 4) throw Error(failure(kNotNpy));
    const std::string_view name = text.substr(2, text.find(text[0], 2) - 2);
    if (name.starts_with('O')) throw Error(failure(kPickled));
    header.bigEndian = text[1] == '>';
    header.unicode = name.starts_with('U');
    if (const auto known = npyTypes().find(name); known != npyTypes().end()) {
        header.type = known->second;
        header.itemSize = bitsOf(header.type) / 8;
        return;
    }
    const int64_t length = header.unicode || name.starts_with('S') ? parseInteger(name.substr(1)).value_or(0) : 0;
    if (length < 1 || length > (1 << 20)) throw Error(failure(kNpyType, name.substr(0, 20)));
    header.type = DataType::String;
    header.itemSize = length * (header.unicode ? 4 : 1);
}

std::string decodeItem(std::string_view item, bool unicode) {
    const std::string text = unicode ? mendedUtf8(item, "UTF-32LE") : std::string(item);
    return text.substr(0, text.find('\0'));
}

}  // namespace

NpyHeader NpyHeader::parse(std::string_view start) {
    if (start.starts_with("\x80")) throw Error(failure(kPickled));
    if (start.size() < 12 || !start.starts_with(kMagic)) throw Error(failure(kNotNpy));
    const size_t lengthBytes = start[6] == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, &start[8], lengthBytes);
    NpyHeader header{.dataOffset = 8 + lengthBytes + length};
    if (header.dataOffset > start.size()) throw Error(failure(kNotNpy));
    const std::string_view text = start.substr(8 + lengthBytes, length);
    parseType(entryOf(text, "descr"), header);
    header.fortranOrder = entryOf(text, "fortran_order").starts_with("True");
    header.shape = parseShape(entryOf(text, "shape"));
    return header;
}

Tensor NpyHeader::decode(const Bytes& data, const Shape& dataShape) const {
    const size_t length = elementCount(dataShape) * itemSize;
    if (data.view.size() < length) throw Error(failure(kNotNpy));
    Bytes bytes = data.slice(0, length);
    if (bigEndian) {
        std::string swapped(bytes.view);
        const size_t width = unicode ? 4 : itemSize;
        for (size_t i = 0; i < length; i += width) std::reverse(&swapped[i], &swapped[i + width]);
        bytes = Bytes::of(std::move(swapped));
    }
    if (type == DataType::String) {
        if (fortranOrder) throw Error(failure(kNpyType, "string, Fortran order"));
        std::vector<std::string> texts;
        for (size_t i = 0; i < length; i += itemSize)
            texts.push_back(decodeItem(bytes.view.substr(i, itemSize), unicode));
        return Tensor::ofStrings(dataShape, texts);
    }
    if (!fortranOrder) return {type, dataShape, bytes};
    std::vector<int> backwards(dataShape.size());
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    return Tensor(type, {dataShape.rbegin(), dataShape.rend()}, bytes).transposed(backwards);
}

Tensor parseNpy(const Bytes& bytes) {
    const NpyHeader header = NpyHeader::parse(bytes.view);
    return header.decode(bytes.slice(header.dataOffset, std::string_view::npos), header.shape);
}

std::string toNpy(const Tensor& tensor) {
    const auto known =
        std::ranges::find_if(npyTypes(), [&](const auto& entry) { return entry.second == tensor.type(); });
    if (known == npyTypes().end()) throw Error(failure(kNpyType, typeName(tensor.type())));
    std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", known->first,
                                     fmt::join(tensor.shape(), ", "), tensor.rank() == 1 ? "," : "");
    header.append(63 - (header.size() + 10) % 64, ' ').append("\n");
    const std::string versionAndLength{'\1', '\0', char(header.size() & 0xFF), char(header.size() >> 8)};
    return std::string(kMagic).append(versionAndLength).append(header).append(tensor.bytes().view);
}

NpyRows::NpyRows(File file)
    : m_file(std::move(file)), m_header(NpyHeader::parse(m_file.read(0, std::min(m_file.size(), kLongestHeader)))) {
    if (m_file.size() < m_header.dataOffset + elementCount(shape()) * m_header.itemSize) throw Error(failure(kNotNpy));
    if (m_header.fortranOrder) m_reordered = whole();
}

Tensor NpyRows::row(size_t index) const {
    if (!m_reordered.isNull()) return m_reordered.row(index);
    const Shape rowShape(shape().begin() + 1, shape().end());
    const size_t length = elementCount(rowShape) * m_header.itemSize;
    return m_header.decode(Bytes::of(m_file.read(m_header.dataOffset + index * length, length)), rowShape);
}

}  // namespace equant
