#pragma once

#include "core/data/labels/truths.h"

namespace equant {

/// The pixels of an object, counted column by column as COCO does.
struct PixelRuns {
    std::vector<uint32_t> edges;  ///< where a run begins, where it ends, and so on

    /// `scale` turns the outline's x and y into the pixels of a photo of this size. Polygons are filled as COCO does.
    static PixelRuns of(const Outline& outline, std::array<double, 2> scale, int width, int height);

    [[nodiscard]] double area() const;
    [[nodiscard]] double sharedWith(const PixelRuns& other) const;
};

}  // namespace equant
