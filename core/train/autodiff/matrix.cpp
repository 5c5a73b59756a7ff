#include "core/train/autodiff/matrix.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

// Eigen fixes its instruction set when it is compiled, and one binary has to serve every CPU. So the product is written
// once on the compiler's vector types, and instantiated for each width.
namespace equant::autodiff {
namespace {

constexpr size_t kDepthBlock = 256;
constexpr size_t kColumnBlock = 512;

using Vector4 = float __attribute__((vector_size(16)));
using Vector8 = float __attribute__((vector_size(32)));
using Vector16 = float __attribute__((vector_size(64)));

float* packingSpace() {
    struct alignas(64) Space {
        std::array<float, kDepthBlock * kColumnBlock> values;
    };
    thread_local const auto space = std::make_unique_for_overwrite<Space>();
    return space->values.data();
}

/// Copies a strip of at most `Width` columns into consecutive rows, padded with zeros.
template <size_t Width>
[[gnu::always_inline]] inline void packPanel(MatrixView strip, float* panel) {
    if (strip.columns < Width) std::fill_n(panel, strip.rows * Width, 0.F);
    for (size_t row = 0; row < strip.rows; ++row, panel += Width) {
        const float* from = strip.data + row * strip.rowStep;
        if (strip.columnStep == 1 && strip.columns == Width) {
            std::memcpy(panel, from, Width * sizeof(float));
            continue;
        }
        for (size_t column = 0; column < strip.columns; ++column) panel[column] = from[column * strip.columnStep];
    }
}

template <class Vector>
[[gnu::always_inline]] inline void storeSums(const Vector& sums, float* to, size_t count, Write write) {
    Vector total = sums;
    if (count * sizeof(float) >= sizeof(Vector)) {
        if (write == Write::Add) {
            std::memcpy(&total, to, sizeof total);
            total += sums;
        }
        std::memcpy(to, &total, sizeof total);
        return;
    }
    for (size_t i = 0; i < count; ++i) to[i] = write == Write::Add ? to[i] + total[i] : total[i];
}

/// Multiplies up to `Rows` rows of `a` by a panel, with all sums in registers.
template <class Vector, size_t Rows, size_t Vectors>
[[gnu::always_inline]] inline void multiplyTile(MatrixView a, const float* panel, size_t columns, float* result,
                                                size_t rowStep, Write write) {
    constexpr size_t kLanes = sizeof(Vector) / sizeof(float);
    std::array<std::array<Vector, Vectors>, Rows> sums;
    std::array<const float*, Rows> rows;
#pragma GCC unroll 8
    for (size_t r = 0; r < Rows; ++r) {
        rows[r] = a.data + std::min(r, a.rows - 1) * a.rowStep;
#pragma GCC unroll 2
        for (size_t v = 0; v < Vectors; ++v) sums[r][v] = Vector{};
    }
    for (size_t k = 0; k < a.columns; ++k, panel += 2 * kLanes) {
#pragma GCC unroll 8
        for (size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 2
            for (size_t v = 0; v < Vectors; ++v) {
                sums[r][v] += reinterpret_cast<const Vector*>(panel)[v] * rows[r][k * a.columnStep];
            }
        }
    }
#pragma GCC unroll 8
    for (size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 2
        for (size_t v = 0; v < Vectors; ++v) {
            if (r < a.rows) storeSums(sums[r][v], result + r * rowStep + v * kLanes, columns - v * kLanes, write);
        }
    }
}

template <class Vector, size_t Rows>
[[gnu::always_inline]] inline void multiplyBlock(MatrixView a, MatrixView b, float* result, size_t rowStep,
                                                 Write write) {
    constexpr size_t kPanel = 2 * sizeof(Vector) / sizeof(float);
    float* panels = packingSpace();
    for (size_t column = 0; column < b.columns; column += kPanel) {
        packPanel<kPanel>(b.someColumns(column, std::min(kPanel, b.columns - column)), panels + column * b.rows);
    }
    for (size_t row = 0; row < a.rows; row += Rows) {
        const MatrixView strip = a.someRows(row, std::min(Rows, a.rows - row));
        for (size_t column = 0; column < b.columns; column += kPanel) {
            const size_t left = b.columns - column;
            float* tile = result + row * rowStep + column;
            if (left > kPanel / 2) {
                multiplyTile<Vector, Rows, 2>(strip, panels + column * b.rows, left, tile, rowStep, write);
            } else {
                multiplyTile<Vector, Rows, 1>(strip, panels + column * b.rows, left, tile, rowStep, write);
            }
        }
    }
}

#ifdef __x86_64__
[[gnu::target("avx512f,fma")]] void multiplyAvx512(MatrixView a, MatrixView b, float* c, size_t step, Write write) {
    multiplyBlock<Vector16, 8>(a, b, c, step, write);
}

[[gnu::target("avx2,fma")]] void multiplyAvx2(MatrixView a, MatrixView b, float* c, size_t step, Write write) {
    multiplyBlock<Vector8, 6>(a, b, c, step, write);
}
#endif

void multiplyBaseline(MatrixView a, MatrixView b, float* c, size_t step, Write write) {
    multiplyBlock<Vector4, 5>(a, b, c, step, write);
}

auto productFor([[maybe_unused]] VectorWidth width) {
#ifdef __x86_64__
    if (width == VectorWidth::Avx512) return multiplyAvx512;
    if (width == VectorWidth::Avx2) return multiplyAvx2;
#endif
    return multiplyBaseline;
}

}  // namespace

VectorWidth widestVectors() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return VectorWidth::Avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return VectorWidth::Avx2;
#endif
    return VectorWidth::Baseline;
}

void multiply(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write, VectorWidth width) {
    const auto product = productFor(width);
    for (size_t column = 0; column < b.columns; column += kColumnBlock) {
        const MatrixView strip = b.someColumns(column, std::min(kColumnBlock, b.columns - column));
        for (size_t k = 0; k == 0 || k < a.columns; k += kDepthBlock) {
            const size_t depth = std::min(kDepthBlock, a.columns - k);
            product(a.someColumns(k, depth), strip.someRows(k, depth), result + column, rowStep,
                    k == 0 ? write : Write::Add);
        }
    }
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
