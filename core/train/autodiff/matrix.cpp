#include "core/train/autodiff/matrix.h"

#include "core/platform/cpu.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace equant::autodiff {
namespace {

using FourFloats [[gnu::vector_size(16)]] = float;
using EightFloats [[gnu::vector_size(32)]] = float;
using SixteenFloats [[gnu::vector_size(64)]] = float;

/// A tile of the result has this many rows of two vectors, which leaves room for its operands in 16 registers.
constexpr size_t kTileRows = 6;
/// A block of the right matrix with this side stays in the second cache.
constexpr size_t kBlockSide = 256;

struct alignas(64) CacheLine {
    std::array<float, 16> values;
};

/// Writes the transpose of four rows of four values.
void turnSquare(const float* source, size_t sourceStep, float* target, size_t targetStep) {
    std::array<FourFloats, 4> rows{};
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) std::memcpy(&rows[i], source + i * sourceStep, sizeof rows[i]);
#pragma GCC unroll 2
    for (int round = 0; round < 2; ++round) {
        rows = {__builtin_shufflevector(rows[0], rows[2], 0, 4, 1, 5),
                __builtin_shufflevector(rows[0], rows[2], 2, 6, 3, 7),
                __builtin_shufflevector(rows[1], rows[3], 0, 4, 1, 5),
                __builtin_shufflevector(rows[1], rows[3], 2, 6, 3, 7)};
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) std::memcpy(target + i * targetStep, &rows[i], sizeof rows[i]);
}

/// Lays the columns out in strips of `kWidth`, one row after another, and fills the last strip with zeros.
template <size_t kWidth>
void layOutInStrips(MatrixView block, float* strips) {
    // Reading in the order of memory is what counts.
    const size_t copied = block.columnStep == 1 ? block.columns / kWidth * kWidth : 0;
    for (size_t row = 0; row < block.rows && copied > 0; ++row) {
        for (size_t first = 0; first < copied; first += kWidth)
            std::memcpy(strips + first * block.rows + row * kWidth, block.data + row * block.rowStep + first,
                        kWidth * sizeof(float));
    }
    for (size_t first = copied; first < block.columns; first += kWidth) {
        const MatrixView strip = block.someColumns(first, std::min(kWidth, block.columns - first));
        float* const target = strips + first * block.rows;
        if (strip.columns < kWidth) std::fill_n(target, kWidth * strip.rows, 0.F);
        const size_t turned = strip.rowStep == 1 && strip.columns % 4 == 0 ? strip.rows / 4 * 4 : 0;
        for (size_t column = 0; column < strip.columns; ++column) {
            const float* values = strip.data + column * strip.columnStep;
            for (size_t row = 0; row < turned && column % 4 == 0; row += 4)
                turnSquare(values + row, strip.columnStep, target + row * kWidth + column, kWidth);
            for (size_t row = turned; row < strip.rows; ++row)
                target[row * kWidth + column] = values[row * strip.rowStep];
        }
    }
}

template <class Vector>
void multiplyTile(MatrixView a, const float* strip, size_t columns, float* result, size_t rowStep, Write write) {
    constexpr size_t kHalf = sizeof(Vector) / sizeof(float);
    std::array<const float*, kTileRows> rows{};
    std::array<Vector, 2 * kTileRows> sums{};
#pragma GCC unroll 6
    for (size_t row = 0; row < kTileRows; ++row) rows[row] = a.data + std::min(row, a.rows - 1) * a.rowStep;
#pragma GCC unroll 2
    for (size_t i = 0; i < a.columns; ++i, strip += 2 * kHalf) {
        Vector left;
        Vector right;
        std::memcpy(&left, strip, sizeof left);
        std::memcpy(&right, strip + kHalf, sizeof right);
#pragma GCC unroll 6
        for (size_t row = 0; row < kTileRows; ++row) {
            sums[2 * row] += rows[row][i * a.columnStep] * left;
            sums[2 * row + 1] += rows[row][i * a.columnStep] * right;
        }
    }
#pragma GCC unroll 12
    for (size_t part = 0; part < sums.size(); ++part) {
        const size_t first = part % 2 * kHalf;
        if (part / 2 >= a.rows || first >= columns) continue;
        float* target = result + part / 2 * rowStep + first;
        Vector sum = sums[part];
        if (first + kHalf > columns) {
            for (size_t i = 0; first + i < columns; ++i) target[i] = sum[i] + (write == Write::Add ? target[i] : 0);
            continue;
        }
        Vector before{};
        if (write == Write::Add) std::memcpy(&before, target, sizeof before);
        sum += before;
        std::memcpy(target, &sum, sizeof sum);
    }
}

template <class Vector>
void multiplyOn(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write) {
    constexpr size_t kWidth = 2 * sizeof(Vector) / sizeof(float);
    const size_t room = std::min(b.rows, kBlockSide) * (std::min(b.columns, kBlockSide) + kWidth + kTileRows);
    const auto memory = std::make_unique_for_overwrite<CacheLine[]>(room / 16 + 1);  // NOLINT(modernize-avoid-c-arrays)
    float* const strips = memory[0].values.data();
    for (size_t inner = 0; inner < b.rows; inner += kBlockSide, write = Write::Add) {
        const size_t depth = std::min(kBlockSide, b.rows - inner);
        for (size_t column = 0; column < b.columns; column += kBlockSide) {
            const size_t width = std::min(kBlockSide, b.columns - column);
            layOutInStrips<kWidth>(b.someRows(inner, depth).someColumns(column, width), strips);
            for (size_t row = 0; row < a.rows; row += kTileRows) {
                MatrixView left = a.someRows(row, std::min(kTileRows, a.rows - row)).someColumns(inner, depth);
                if (left.columnStep != 1 && width > 2 * kWidth) {
                    // Values that lie far apart would push each other out of the first cache.
                    float* const gathered = strips + room - depth * kTileRows;
                    layOutInStrips<kTileRows>(left.transposed(), gathered);
                    left = {gathered, left.rows, depth, 1, kTileRows};
                }
                for (size_t first = 0; first < width; first += kWidth)
                    multiplyTile<Vector>(left, strips + first * depth, width - first,
                                         result + row * rowStep + column + first, rowStep, write);
            }
        }
    }
}

#ifdef __x86_64__
[[gnu::target("avx2,fma"), gnu::flatten]] void multiplyOnAvx2(MatrixView a, MatrixView b, float* result, size_t rowStep,
                                                              Write write) {
    multiplyOn<EightFloats>(a, b, result, rowStep, write);
}

[[gnu::target("avx512f,fma"), gnu::flatten]] void multiplyOnAvx512(MatrixView a, MatrixView b, float* result,
                                                                   size_t rowStep, Write write) {
    multiplyOn<SixteenFloats>(a, b, result, rowStep, write);
}
#endif

}  // namespace

void multiply(MatrixView a, MatrixView b, float* result, size_t rowStep, Write write) {
    for (size_t row = 0; row < a.rows && a.columns == 0 && write == Write::Replace; ++row)
        std::fill_n(result + row * rowStep, b.columns, 0.F);
#ifdef __x86_64__
    static const int kFloatLanes = cpuFloatLanes();
    if (kFloatLanes == 16 && b.columns > 16) return multiplyOnAvx512(a, b, result, rowStep, write);
    if (kFloatLanes >= 8) return multiplyOnAvx2(a, b, result, rowStep, write);
#endif
    multiplyOn<FourFloats>(a, b, result, rowStep, write);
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
