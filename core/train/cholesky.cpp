#include "core/train/cholesky.h"

#include "core/train/autodiff/matrix.h"

#include <Eigen/Cholesky>

namespace equant {

// Eigen factorizes panel by panel. The updates between panels are nearly all of the work, so they use the widest
// vectors and all cores, and can be stopped.
bool factorize(std::span<float> matrix, size_t size, const Context& context) {
    using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    constexpr size_t kPanel = 128;
    const size_t rows = matrix.size() / size;
    Eigen::Map<Matrix> all(matrix.data(), rows, size);
    for (size_t first = 0; first < size; first += kPanel) {
        const size_t width = std::min(kPanel, size - first);
        const size_t next = first + width;
        const Eigen::LLT<Matrix> corner(all.block(first, first, width, width));
        if (corner.info() != Eigen::Success) return false;
        all.block(first, first, width, width) = corner.matrixLLT();
        auto panel = all.block(next, first, rows - next, width);
        corner.matrixU().solveInPlace<Eigen::OnTheRight>(panel);
        if (next == size) break;
        const Matrix negated = -panel.topRows(size - next).transpose();
        context.forEach((rows - next + kPanel - 1) / kPanel, [&](size_t strip, size_t) {
            const size_t row = next + strip * kPanel;
            const size_t height = std::min(kPanel, rows - row);
            const size_t columns = std::min(row + height, size) - next;
            autodiff::multiply({&all(row, first), height, width, size}, {negated.data(), width, columns, size - next},
                               &all(row, next), size, autodiff::Write::Add);
        });
    }
    return true;
}

}  // namespace equant
