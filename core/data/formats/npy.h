#pragma once

#include "core/graph/tensor.h"

namespace equant {

/// Reads a NumPy array in either byte order and either memory order.
Tensor parseNpy(const Bytes& bytes);
std::string toNpy(const Tensor& tensor);

struct NpyHeader {
    DataType type = DataType::Undefined;
    Shape shape;
    size_t itemSize = 0;
    size_t dataOffset = 0;
    bool bigEndian = false;
    bool fortranOrder = false;
    bool unicode = false;

    static NpyHeader parse(std::string_view start);
    [[nodiscard]] Tensor decode(const Bytes& data, const Shape& dataShape) const;
};

/// A NumPy file that is read one row of its first axis at a time.
class NpyRows {
public:
    explicit NpyRows(File file);

    [[nodiscard]] const Shape& shape() const { return m_header.shape; }
    [[nodiscard]] Tensor row(size_t index) const;
    [[nodiscard]] Tensor whole() const { return parseNpy(m_file.map()); }

private:
    File m_file;
    NpyHeader m_header;
    Tensor m_reordered;  ///< in Fortran order a row is spread over the whole file, so all of it is held
};

}  // namespace equant
