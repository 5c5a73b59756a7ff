#include "core/data/image.h"

#include "core/base/diagnostic.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kNoImageInput{"no-image-input", "The input '%1' has the shape %2, which is not that of an image.",
                                "Give the samples as .npy or .npz arrays."};
constexpr Message kChannelValues{"channel-values", "The mean and the deviation need 1 or %1 values each.",
                                 "Choose preprocessing for an image with %1 channels."};
constexpr Message kHugeImageInput{"huge-image-input",
                                  "The input '%1' has the shape %2, above the limit of %3 pixels a side.",
                                  "Check the model's input size."};

constexpr int64_t kLongestSide = 16384;

bool couldBeChannels(int64_t size) { return size == 1 || size == 3; }

/// The sizes of the last three axes, which are the image's.
Shape imageAxes(const ValueInfo& input) {
    return input.shape ? Shape(input.shape->end() - 3, input.shape->end()) : Shape{3, kUnknownSize, kUnknownSize};
}

bool hasChannelsLast(const Shape& axes) { return !couldBeChannels(axes[0]) && couldBeChannels(axes[2]); }

/// ITU-R 601 luma, in the fixed point that leaves a grey pixel as it is.
int luma(const uint8_t* rgb) { return (rgb[0] * 19595 + rgb[1] * 38470 + rgb[2] * 7471 + 32768) >> 16; }

int chosenSize(int asked, int64_t declared, int own) {
    if (asked > 0) return asked;
    return declared > 0 ? int(declared) : own;
}

}  // namespace

bool takesImages(const ValueInfo& input) {
    if (!input.shape) return true;
    if (input.shape->size() != 4) return false;
    const Shape axes = imageAxes(input);
    return couldBeChannels(axes[0]) || couldBeChannels(axes[2]) || axes[0] < 0;
}

Tensor preprocess(const Image& image, const Preprocessing& options, const ValueInfo& input, Framing* framing) {
    if (!takesImages(input)) throw Error(failure(kNoImageInput, input.name, input.shapeText()));
    const Shape axes = imageAxes(input);
    if (std::ranges::max(axes) > kLongestSide)
        throw Error(failure(kHugeImageInput, input.name, input.shapeText(), kLongestSide));
    const bool last = options.layout == Layout::Auto ? hasChannelsLast(axes) : options.layout == Layout::Nhwc;
    const size_t channels = axes[last ? 2 : 0] == 1 ? 1 : 3;
    for (const auto* values : {&options.mean, &options.deviation}) {
        if (values->size() != 1 && values->size() != channels) throw Error(failure(kChannelValues, channels));
    }
    const int usual = options.fit == Fit::Stretch ? 0 : options.usualSize;
    const int width = chosenSize(options.width, axes[last ? 1 : 2], usual > 0 ? usual : image.width);
    const int height = chosenSize(options.height, axes[last ? 0 : 1], usual > 0 ? usual : image.height);
    const Image sized = fitted(image, width, height, options);
    if (framing != nullptr) *framing = framingOf(image, width, height, options);
    const size_t area = size_t(width) * height;
    std::vector<float> values(area * channels);
    // A model that takes bytes does its own scaling.
    const bool scales = isFloating(input.type);
    for (size_t channel = 0; channel < channels; ++channel) {
        const float mean = scales ? options.mean[channel % options.mean.size()] : 0;
        const float deviation = scales ? options.deviation[channel % options.deviation.size()] : 1;
        const size_t source = options.channelOrder == ChannelOrder::Bgr ? 2 - channel : channel;
        for (size_t i = 0; i < area; ++i) {
            const uint8_t* pixel = &sized.pixels[i * 3];
            values[last ? i * channels + channel : channel * area + i] =
                (float(channels == 1 ? luma(pixel) : pixel[source]) - mean) / deviation;
        }
    }
    const auto depth = int64_t(channels);
    return {last ? Shape{1, height, width, depth} : Shape{1, depth, height, width}, std::move(values)};
}

std::optional<Image> toPicture(const Tensor& tensor) {
    if (tensor.rank() != 4 || tensor.size() == 0 || tensor.type() == DataType::String) return {};
    Tensor first = tensor.row(0);
    if (!hasChannelsLast(first.shape())) first = first.transposed({1, 2, 0});
    const Shape& shape = first.shape();
    if (!couldBeChannels(shape[2]) || std::min(shape[0], shape[1]) < 4) return {};
    const std::vector<float> values = first.toFloats();
    const auto [low, high] = std::ranges::minmax(values);
    if (!std::isfinite(high - low)) return {};
    Image image{int(shape[1]), int(shape[0]), std::vector<uint8_t>(shape[0] * shape[1] * 3)};
    for (size_t i = 0; i < image.pixels.size(); ++i) {
        image.pixels[i] =
            uint8_t(std::lround((values[shape[2] == 1 ? i / 3 : i] - low) / std::max(high - low, 1e-12F) * 255));
    }
    return image;
}

}  // namespace equant
