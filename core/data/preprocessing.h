#pragma once

#include "core/base/enum_names.h"

#include <map>

namespace equant {

enum class Fit {
    Stretch,
    Crop,
    Pad,     ///< in the middle of a grey field
    Corner,  ///< at the top left of that field
};
constexpr auto enumNames(Fit) { return namesOf("stretch", "crop", "pad", "corner"); }

enum class Interpolation {
    Bilinear,  ///< as in Pillow, which averages over all the pixels that shrink into one
    Bicubic,
    OpenCvLinear,  ///< blends the two nearest pixels, however much the image shrinks
};
constexpr auto enumNames(Interpolation) { return namesOf("bilinear", "bicubic", "opencv-linear"); }
enum class Layout { Auto, Nchw, Nhwc };
constexpr auto enumNames(Layout) { return namesOf("auto", "nchw", "nhwc"); }
enum class ChannelOrder { Rgb, Bgr };
constexpr auto enumNames(ChannelOrder) { return namesOf("rgb", "bgr"); }

/// How an image becomes a tensor: fit to the size, then `(pixel - mean) / deviation` with pixels in 0..255.
struct Preprocessing {
    int width = 0;  ///< 0 takes the model's, or else `usualSize`, or else the image's own
    int height = 0;
    Fit fit = Fit::Stretch;
    double crop = 1;  ///< with Fit::Crop, the share of the largest centred window that is kept
    Interpolation interpolation = Interpolation::Bilinear;
    Layout layout = Layout::Auto;
    ChannelOrder channelOrder = ChannelOrder::Rgb;
    std::vector<float> mean{0};  ///< one value, or one for each channel in the model's order
    std::vector<float> deviation{255};
    int usualSize = 0;  ///< for cropping and padding, where neither `width` and `height` nor the model give a size

    bool operator==(const Preprocessing&) const = default;
    void fields(auto& field) {
        field("width", width)("height", height)("fit", fit)("crop", crop)("interpolation", interpolation);
        field("layout", layout)("channelOrder", channelOrder)("mean", mean)("deviation", deviation);
        field("usualSize", usualSize);
    }
};

const std::map<std::string, Preprocessing>& preprocessingPresets();
/// Throws an error that lists the presets if there is none of that name.
Preprocessing preprocessingPreset(const std::string& name);

}  // namespace equant
