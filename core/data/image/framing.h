#pragma once

#include "core/runtime/session.h"

namespace equant {

/// Where a photo lies in the model's input. An array counts as a photo that fills the input.
struct Framing {
    struct Axis {
        int photo = 0;  ///< these two are sizes
        int input = 0;
        double start = 0;  ///< of the resized photo, in the input's pixels
        double length = 0;

        [[nodiscard]] bool shows(size_t pixel) const {
            return double(pixel) >= start && double(pixel) < start + length;
        }
        /// Between a share of the input, from 0 to 1, and the photo's pixels.
        [[nodiscard]] double toPhoto(double share) const { return (share * input - start) / length * photo; }
        [[nodiscard]] double toShare(double pixel) const { return (pixel / photo * length + start) / input; }
    };
    Axis x;
    Axis y;
    bool isOfPhoto = false;

    [[nodiscard]] bool exists() const { return x.input > 0 && y.input > 0; }

    /// It travels from the reader to Samples as an entry of the feed.
    void putInto(Feed& feed) const;
    /// Also fills in the inputs that describe a photo.
    static Framing takeFrom(Feed& feed, const std::vector<ValueInfo>& inputs);
};

constexpr const char* kPhotoSizeInput = "orig_target_sizes";

/// Whether the input only describes the photo, as a detector's `orig_target_sizes` does.
bool describesPhoto(const ValueInfo& input);

/// The feed's largest tensor of four axes; null if it has none.
Tensor pictureIn(const Feed& feed);

}  // namespace equant
