#pragma once

#include <cstddef>

namespace equant::autodiff {

/// A matrix in memory that something else owns.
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
enum class VectorWidth { Baseline, Avx2, Avx512 };

/// The widest vectors that this CPU has.
VectorWidth widestVectors();

/// Writes a × b on one core. The rows of `result` are `rowStep` apart.
void multiply(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write,
              VectorWidth width = widestVectors());

/// Writes the transpose of a dense matrix.
void transpose(const float* matrix, size_t rows, size_t columns, float* result);

}  // namespace equant::autodiff
