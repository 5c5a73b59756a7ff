#pragma once

#include "core/base/enum_names.h"
#include "core/base/option_traits.h"

#include <cmath>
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

constexpr Message kOnlyWhenCropping{"idle-setting", "'%1' has no effect, since the images are not cropped."};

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
        constexpr Limits kSide{0, 16384};
        field("width", width, Label{"Width", "0 takes the model's."}, kSide);
        field("height", height, Label{"Height", "0 takes the model's."}, kSide);
        field("fit", fit, Label{"Resize", "How an image meets that size."});
        field("crop", crop, Label{"Crop share", "The share of the centre to keep, as in 0.875."}, Limits::above(0, 1),
              IdleIf{fit != Fit::Crop, kOnlyWhenCropping});
        field("interpolation", interpolation, Label{"Interpolation", "The filter for resizing."});
        field("layout", layout, Label{"Layout", "'auto' reads it off the model."});
        field("channelOrder", channelOrder, Label{"Channel order", "The order in which the model takes the colours."});
        field("mean", mean, Label{"Mean", "Subtracted from the pixels, which run from 0 to 255."}, Limits::finite());
        field("deviation", deviation, Label{"Deviation", "What they are then divided by."},
              Limits{.rule = [](double value) { return std::isnormal(float(value)); }, .ruleText = "≠ 0"});
        field("usualSize", usualSize,
              Label{"Usual size", "For cropping and padding, where the model leaves the size open."}, kSide);
    }
};

constexpr Label kPreprocessingPreset = Label{"Preprocessing", "How the model's images were prepared in training."};

const std::map<std::string, Preprocessing>& preprocessingPresets();
/// Throws an error that lists the presets if there is none of that name.
Preprocessing preprocessingPreset(const std::string& name);

}  // namespace equant
