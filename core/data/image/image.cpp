#include "core/data/image/image.h"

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

bool isChannelsLast(const Shape& axes, const Preprocessing& options) {
    return options.layout == Layout::Auto ? hasChannelsLast(axes) : options.layout == Layout::Nhwc;
}

std::array<int, 2> sizeFor(const Image& image, const Preprocessing& options, const ValueInfo& input) {
    const Shape axes = imageAxes(input);
    const size_t first = isChannelsLast(axes, options) ? 0 : 1;
    const int usual = options.fit == Fit::Stretch ? 0 : options.usualSize;
    std::array size{chosenSize(options.width, axes[first + 1], usual > 0 ? usual : image.width),
                    chosenSize(options.height, axes[first], usual > 0 ? usual : image.height)};
    if (axes[first] < 0 && axes[first + 1] < 0) size = openSizeFor(image, size[0], size[1], options);
    if (std::ranges::max(axes) > kLongestSide || (options.keepsProportions() && std::ranges::max(size) > kLongestSide))
        throw Error(failure(kHugeImageInput, input.name, input.shapeText(), kLongestSide));
    return size;
}

/// Of an array with the axes height, width and channel, in either order of the last, or without it.
std::optional<Image> imageIn(Tensor pixels) {
    if (pixels.rank() == 2) pixels = pixels.reshaped({pixels.shape()[0], pixels.shape()[1], 1});
    if (pixels.rank() != 3 || pixels.size() == 0 || std::ranges::max(pixels.shape()) > INT32_MAX) return {};
    if (!couldBeChannels(pixels.shape()[2])) pixels = pixels.transposed({1, 2, 0});
    const Shape& shape = pixels.shape();
    if (!couldBeChannels(shape[2])) return {};
    Image image{int(shape[1]), int(shape[0]), std::vector<uint8_t>(shape[0] * shape[1] * 3)};
    const std::span<const uint8_t> values = pixels.values<uint8_t>();
    for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = values[shape[2] == 1 ? i / 3 : i];
    return image;
}

void requireValuesFor(size_t channels, const Preprocessing& options) {
    for (const auto* values : {&options.mean, &options.deviation}) {
        if (values->size() != 1 && values->size() != channels) throw Error(failure(kChannelValues, channels));
    }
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
    const bool last = isChannelsLast(axes, options);
    const size_t channels = axes[last ? 2 : 0] == 1 ? 1 : 3;
    // A model that takes bytes does its own scaling.
    const bool scales = isFloating(input.type);
    if (scales) requireValuesFor(channels, options);
    const auto [width, height] = sizeFor(image, options, input);
    const Image sized = fitted(image, width, height, options);
    const Framing placed = framingOf(image, width, height, options);
    if (framing != nullptr) *framing = placed;
    const size_t area = size_t(width) * height;
    std::vector<float> values(area * channels);
    const auto isPadding = [&](size_t i) {
        return !placed.x.shows(i % placed.x.input) || !placed.y.shows(i / placed.x.input);
    };
    for (size_t channel = 0; channel < channels; ++channel) {
        const float mean = scales ? options.mean[channel % options.mean.size()] : 0;
        const float deviation = scales ? options.deviation[channel % options.deviation.size()] : 1;
        const size_t source = options.channelOrder == ChannelOrder::Bgr ? 2 - channel : channel;
        for (size_t i = 0; i < area; ++i) {
            if (options.fill == Fill::Zero && isPadding(i)) continue;
            const uint8_t* pixel = &sized.pixels[i * 3];
            values[last ? i * channels + channel : channel * area + i] =
                (float(channels == 1 ? luma(pixel) : pixel[source]) - mean) / deviation;
        }
    }
    const auto depth = int64_t(channels);
    return {last ? Shape{1, height, width, depth} : Shape{1, depth, height, width}, std::move(values)};
}

Tensor preprocess(const Tensor& pixels, const Preprocessing& options, const ValueInfo& input, Framing* framing) {
    std::vector<Tensor> rows;
    for (int64_t row = 0; input.shape && takesImages(input) && row < (pixels.rank() == 4 ? pixels.shape()[0] : 1);
         ++row) {
        const std::optional<Image> image = imageIn(pixels.rank() == 4 ? pixels.row(row) : pixels);
        if (!image) break;
        Preprocessing own = options;
        if (sizeFor(*image, options, input) == std::array{image->width, image->height}) own.crop = 1;
        rows.push_back(preprocess(*image, own, input, framing));
    }
    if (!rows.empty()) return Tensor::concatenate(rows);
    // Pixels in another shape, such as a row of 784.
    requireValuesFor(1, options);
    std::vector<float> values = pixels.toFloats();
    for (float& value : values) value = (value - options.mean[0]) / options.deviation[0];
    return {pixels.shape(), std::move(values)};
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
