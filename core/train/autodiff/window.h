#pragma once

#include "core/graph/graph.h"

namespace equant::autodiff {

/// Which positions a sliding window covers, in any number of dimensions. It slides over the wide side and yields the
/// narrow one: a convolution's or a pool's input and output, or a transposed convolution's output and input.
struct Window {
    static constexpr int32_t kPadding = -1;
    static constexpr int32_t kBeyondPadding = -2;  ///< reached only by a pool that rounds its size up

    Shape wide;  ///< the spatial axes
    Shape narrow;
    size_t widePositions = 0;
    size_t narrowPositions = 0;
    size_t taps = 0;
    std::vector<int32_t> sources;  ///< the wide position for each narrow position and tap

    static Window of(const Node& node, const Shape& inputShape, const Shape& kernel);

    /// Calls `visit(row, tap, wide row)` for each tap of `count` narrow rows from `first` on that meets no padding.
    /// A row is one position of one sample.
    void forEachTap(size_t first, size_t count, const auto& visit) const {
        size_t position = first % narrowPositions;
        size_t start = first / narrowPositions * widePositions;
        for (size_t row = 0; row < count; ++row) {
            for (size_t tap = 0; tap < taps; ++tap) {
                if (const int32_t source = sources[position * taps + tap]; source >= 0) visit(row, tap, start + source);
            }
            if (++position == narrowPositions) {
                position = 0;
                start += widePositions;
            }
        }
    }
};

/// `samples` × `channels` × `spatial`.
Shape imageShape(int64_t samples, int64_t channels, const Shape& spatial);

}  // namespace equant::autodiff
