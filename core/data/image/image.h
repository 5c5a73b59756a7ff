#pragma once

#include "core/data/image/framing.h"
#include "core/data/image/preprocessing.h"
#include "core/graph/graph.h"

namespace equant {

/// 8-bit RGB, row by row.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<uint8_t> pixels;
};

bool isImageFile(const Path& file);
/// Decodes any supported kind of image, upright and without alpha.
Image decodeImage(std::string_view bytes);

/// The image at this size, by the options' fit, crop and interpolation.
Image fitted(const Image& image, int width, int height, const Preprocessing& options);

/// The width and the height that the image gets where the model leaves them open, and these two were asked for.
std::array<int, 2> openSizeFor(const Image& image, int width, int height, const Preprocessing& options);
/// Where `fitted` puts the image.
Framing framingOf(const Image& image, int width, int height, const Preprocessing& options);
/// The image, made smaller if its longer side exceeds `side`.
Image shrunk(const Image& image, int side);
std::string encodeJpeg(const Image& image);

/// Whether an input could take an image: four axes, of which the second or last holds 1 or 3 channels.
bool takesImages(const ValueInfo& input);
/// The tensor, with a batch axis of 1, that `input` gets for this image.
Tensor preprocess(const Image& image, const Preprocessing& options, const ValueInfo& input, Framing* framing = nullptr);
/// The same for an array of bytes that holds pixels, in either layout. One that has the input's size is not cropped.
Tensor preprocess(const Tensor& pixels, const Preprocessing& options, const ValueInfo& input,
                  Framing* framing = nullptr);
/// The picture that a tensor shows, with its values stretched to 0..255 and its first channel as red.
std::optional<Image> toPicture(const Tensor& tensor);

}  // namespace equant
