#include "core/train/autodiff/matrix.h"

#include "core/train/autodiff/one_thread.h"

#include <algorithm>
#include <dnnl.hpp>

namespace equant::autodiff {

void multiply(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write) {
    if (a.rows == 0 || a.columns == 0 || b.columns == 0) {
        for (size_t row = 0; row < a.rows && write == Write::Replace; ++row)
            std::fill_n(result + row * rowStep, b.columns, 0.F);
        return;
    }
    const auto formOf = [](const MatrixView& m) { return m.columnStep == 1 ? 'N' : 'T'; };
    const auto stepOf = [](const MatrixView& m) {
        return int64_t(m.columnStep == 1 ? std::max(m.rowStep, m.columns) : std::max(m.columnStep, m.rows));
    };
    const OneThread alone;
    const dnnl::status status =
        dnnl::sgemm(formOf(a), formOf(b), int64_t(a.rows), int64_t(b.columns), int64_t(a.columns), 1, a.data, stepOf(a),
                    b.data, stepOf(b), write == Write::Add ? 1 : 0, result, int64_t(rowStep));
    dnnl::error::wrap_c_api(dnnl_status_t(status), "a matrix product failed");
}

void transpose(const float* matrix, size_t rows, size_t columns, float* result) {
    constexpr size_t kTile = 16;
    for (size_t first = 0; first < rows; first += kTile) {
        const size_t end = std::min(first + kTile, rows);
        for (size_t column = 0; column < columns; ++column) {
            for (size_t row = first; row < end; ++row) result[column * rows + row] = matrix[row * columns + column];
        }
    }
}

}  // namespace equant::autodiff
