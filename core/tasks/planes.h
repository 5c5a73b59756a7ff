#pragma once

#include "core/graph/tensor.h"

namespace equant {

/// An image or a map, one channel after another.
struct Planes {
    size_t channels = 0;
    size_t height = 0;
    size_t width = 0;
    Tensor values;

    /// Absent unless the tensor is one sample with two long axes and at most one more.
    static std::optional<Planes> of(const Tensor& tensor, bool channelsLast);
    [[nodiscard]] size_t area() const { return height * width; }
    [[nodiscard]] std::span<const float> plane(size_t channel) const {
        return values.floats().subspan(channel * area(), area());
    }
};

/// Of a model's image input.
bool keepsChannelsLast(const Tensor& picture);

/// `span` is the range that the values can have.
double peakSnrDb(const Planes& expected, const Planes& got, double span);
/// The mean structural similarity over all channels and all whole windows of 7×7 pixels.
double structuralSimilarity(const Planes& expected, const Planes& got, double span);

}  // namespace equant
