#pragma once

#include "core/base/enum_names.h"
#include "core/base/options.h"

#include <cmath>
#include <map>

namespace equant {

enum class Fit {
    Stretch,
    Crop,
    Pad,          ///< in the middle of a field
    Corner,       ///< at the top left of that field
    StretchCrop,  ///< stretched to more than the size, and then cropped
    // With these two the image keeps its proportions, and the input's size follows.
    Shortest,  ///< its shorter side gets the size
    Closest,   ///< the side that has to change less gets it
};
constexpr auto enumNames(Fit) {
    return namesOf("stretch", "crop", "pad", "corner", "stretch-crop", "shortest", "closest");
}

enum class Interpolation {
    Bilinear,  ///< as in Pillow, which averages over all the pixels that shrink into one
    Bicubic,
    OpenCvLinear,  ///< blends the two nearest pixels, however much the image shrinks
    Nearest,
    Lanczos,
};
constexpr auto enumNames(Interpolation) {
    return namesOf("bilinear", "bicubic", "opencv-linear", "nearest", "lanczos");
}
enum class SizeRounding { Usual, Down, Nearest, Up };
constexpr auto enumNames(SizeRounding) { return namesOf("usual", "down", "nearest", "up"); }
enum class Fill { Grey, Zero };
constexpr auto enumNames(Fill) { return namesOf("grey", "zero"); }
enum class Layout { Auto, Nchw, Nhwc };
constexpr auto enumNames(Layout) { return namesOf("auto", "nchw", "nhwc"); }
enum class ChannelOrder { Rgb, Bgr };
constexpr auto enumNames(ChannelOrder) { return namesOf("rgb", "bgr"); }

constexpr Message kOnlyWhenCropping{"idle-setting", "'%1' has no effect, since the images are not cropped."};
constexpr Message kNotForThisFit{"idle-setting", "'%1' has no effect with this way of resizing."};

/// How an image becomes a tensor: fit to the size, then `(pixel - mean) / deviation` with pixels in 0..255.
struct Preprocessing {
    int width = 0;  ///< 0 takes the model's, or else `usualSize`, or else the image's own
    int height = 0;
    Fit fit = Fit::Stretch;
    double crop = 1;  ///< with Fit::Crop, the share of the largest centred window that is kept
    Interpolation interpolation = Interpolation::Bilinear;
    Layout layout = Layout::Auto;
    ChannelOrder channelOrder = ChannelOrder::Rgb;
    std::vector<float> mean{0};    ///< one value, or one for each channel in the model's order
    std::vector<float> deviation;  ///< empty while nothing has said how the pixels are prepared
    int usualSize = 0;  ///< for cropping and padding, where neither `width` and `height` nor the model give a size
    int longest = 0;
    int multiple = 1;
    SizeRounding rounding = SizeRounding::Usual;
    Fill fill = Fill::Grey;

    [[nodiscard]] bool isSaid() const { return !deviation.empty(); }
    [[nodiscard]] bool crops() const { return fit == Fit::Crop || fit == Fit::StretchCrop; }
    [[nodiscard]] bool pads() const { return fit == Fit::Pad || fit == Fit::Corner; }
    [[nodiscard]] bool keepsProportions() const { return fit == Fit::Shortest || fit == Fit::Closest; }

    bool operator==(const Preprocessing&) const = default;
    void fields(auto& field) {
        constexpr Limits kSide{0, 16384};
        field("width", width, Label{"Width", "0 takes the model's."}, kSide);
        field("height", height, Label{"Height", "0 takes the model's."}, kSide);
        field("fit", fit, Label{"Resize", "How an image meets that size."});
        field("crop", crop, Label{"Crop share", "The share of the centre to keep, as in 0.875."}, Limits::above(0, 1),
              IdleIf{!crops(), kOnlyWhenCropping});
        field("interpolation", interpolation, Label{"Interpolation", "The filter for resizing."});
        field("layout", layout, Label{"Layout", "'auto' reads it off the model."});
        field("channelOrder", channelOrder, Label{"Channel order", "The order in which the model takes the colours."});
        field("mean", mean,
              Label{"Mean",
                    "Subtracted from the pixels, which run from 0 to 255. Values below 1 count as shares of 255."},
              Limits::finite());
        field("deviation", deviation, Label{"Deviation", "What they are then divided by."},
              Limits{.rule = [](double value) { return std::isnormal(float(value)); }, .ruleText = "≠ 0"});
        field("usualSize", usualSize,
              Label{"Usual size", "For cropping and padding, where the model leaves the size open."}, kSide);
        field("longest", longest,
              Label{"Longest side", "Bounds the other side, where the shorter one gets the size. 0 sets no bound."},
              kSide, IdleIf{fit != Fit::Shortest, kNotForThisFit});
        field("multiple", multiple,
              Label{"Multiple", "Where the image decides the input's size, each side is a multiple of this."},
              Limits{1, 16384}, IdleIf{crops() || pads(), kNotForThisFit});
        field("rounding", rounding,
              Label{"Size rounding", "For that multiple, for padded sides, and for where a crop starts."});
        field("fill", fill, Label{"Padding", "grey is the pixel 114. zero is the input value 0."},
              IdleIf{!pads(), kNotForThisFit});
    }
};

constexpr Label kPreprocessingPreset = Label{"Preprocessing", "How the model's images were prepared in training."};

const std::map<std::string, Preprocessing>& preprocessingPresets();
/// Throws an error that lists the presets if there is none of that name.
Preprocessing preprocessingPreset(const std::string& name);

/// With a mean and a deviation for pixels from 0 to 1, as torchvision has them, turned into those for 0 to 255.
Preprocessing inPixelUnits(Preprocessing preprocessing);

/// The options in which it differs from `base`.
std::vector<Option> changesIn(Preprocessing preprocessing, Preprocessing base = {});
/// Such as "signed (mean 127.5; deviation 127.5)".
std::string textOf(const Preprocessing& preprocessing);

}  // namespace equant
