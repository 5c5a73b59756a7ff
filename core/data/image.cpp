#include "core/data/image.h"

#include "core/base/diagnostic.h"

#include <stb_image_resize.h>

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

constexpr uint8_t kPaddingGrey = 114;
constexpr int64_t kLongestSide = 16384;

bool couldBeChannels(int64_t size) { return size == 1 || size == 3; }

/// The sizes of the last three axes, which are the image's.
Shape imageAxes(const ValueInfo& input) {
    return input.shape ? Shape(input.shape->end() - 3, input.shape->end()) : Shape{3, kUnknownSize, kUnknownSize};
}

bool hasChannelsLast(const Shape& axes) { return !couldBeChannels(axes[0]) && couldBeChannels(axes[2]); }

struct Window {
    int x, y, width, height;
};

Window centred(int outerWidth, int outerHeight, double width, double height) {
    const int w = std::clamp(int(std::lround(width)), 1, outerWidth);
    const int h = std::clamp(int(std::lround(height)), 1, outerHeight);
    return {(outerWidth - w) / 2, (outerHeight - h) / 2, w, h};
}

Image fitted(const Image& image, int width, int height, const Preprocessing& options) {
    Window from{0, 0, image.width, image.height};
    Window to{0, 0, width, height};
    const double acrossRatio = double(image.width) / width;
    const double downRatio = double(image.height) / height;
    if (options.fit == Fit::Crop) {
        const double zoom = std::min(acrossRatio, downRatio) * options.crop;
        from = centred(image.width, image.height, width * zoom, height * zoom);
    } else if (options.fit == Fit::Pad) {
        const double zoom = std::max(acrossRatio, downRatio);
        to = centred(width, height, image.width / zoom, image.height / zoom);
    }
    Image result{width, height, std::vector<uint8_t>(size_t(width) * height * 3, kPaddingGrey)};
    const uint8_t* source = &image.pixels[(size_t(from.y) * image.width + from.x) * 3];
    uint8_t* target = &result.pixels[(size_t(to.y) * width + to.x) * 3];
    if (from.width == to.width && from.height == to.height) {
        for (size_t y = 0; y < size_t(to.height); ++y)
            std::copy_n(source + y * image.width * 3, to.width * 3, target + y * width * 3);
        return result;
    }
    const auto filter =
        options.interpolation == Interpolation::Bicubic ? STBIR_FILTER_CATMULLROM : STBIR_FILTER_TRIANGLE;
    if (stbir_resize_uint8_generic(source, from.width, from.height, image.width * 3, target, to.width, to.height,
                                   width * 3, 3, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, filter,
                                   STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
        throw std::bad_alloc();
    }
    return result;
}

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

Tensor preprocess(const Image& image, const Preprocessing& options, const ValueInfo& input) {
    if (!takesImages(input)) throw Error(failure(kNoImageInput, input.name, input.shapeText()));
    const Shape axes = imageAxes(input);
    if (std::ranges::max(axes) > kLongestSide)
        throw Error(failure(kHugeImageInput, input.name, input.shapeText(), kLongestSide));
    const bool last = options.layout == Layout::Auto ? hasChannelsLast(axes) : options.layout == Layout::Nhwc;
    const size_t channels = axes[last ? 2 : 0] == 1 ? 1 : 3;
    for (const auto* values : {&options.mean, &options.deviation}) {
        if (values->size() != 1 && values->size() != channels) throw Error(failure(kChannelValues, channels));
    }
    const int width = chosenSize(options.width, axes[last ? 1 : 2], image.width);
    const int height = chosenSize(options.height, axes[last ? 0 : 1], image.height);
    const Image sized = fitted(image, width, height, options);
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
