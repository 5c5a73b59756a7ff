#pragma once

#include <cstddef>

namespace equant::autodiff {

/// A matrix in memory that something else owns. One of its two steps is 1.
struct MatrixView {
    const float* data;
    size_t rows;
    size_t columns;
    size_t rowStep = columns;
    size_t columnStep = 1;

    [[nodiscard]] MatrixView transposed() const { return {data, columns, rows, columnStep, rowStep}; }
    [[nodiscard]] MatrixView someRows(size_t first, size_t count) const {
        return {data + first * rowStep, count, columns, rowStep, columnStep};
    }
    [[nodiscard]] MatrixView someColumns(size_t first, size_t count) const {
        return transposed().someRows(first, count).transposed();
    }
};

enum class Write { Replace, Add };

/// Writes a × b on one core. The rows of `result` are `rowStep` apart.
void multiply(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write);

/// Writes the transpose of a dense matrix.
void transpose(const float* matrix, size_t rows, size_t columns, float* result);

}  // namespace equant::autodiff
