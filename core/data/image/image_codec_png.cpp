#include "core/data/image/image_codecs.h"

#include <png.h>

namespace equant::codec {
namespace {

struct PngReader {
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { refuseImage(reason); },
        [](png_structp, const char*) {});
    png_infop info = png_create_info_struct(png);

    PngReader() = default;
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

/// `convert` tells libpng what to make of the stored values.
PngValues readPng(std::string_view bytes, void (*convert)(png_structp)) {
    const PngReader reader;
    png_set_read_fn(reader.png, &bytes, [](png_structp png, png_bytep target, size_t size) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (rest.copy(reinterpret_cast<char*>(target), size) < size) refuseImage("cut short");
        rest.remove_prefix(size);
    });
    png_read_info(reader.png, reader.info);
    Image image =
        blankImage(png_get_image_width(reader.png, reader.info), png_get_image_height(reader.png, reader.info));
    convert(reader.png);
    png_set_strip_alpha(reader.png);
    png_set_interlace_handling(reader.png);
    png_read_update_info(reader.png, reader.info);

    const size_t rowBytes = png_get_rowbytes(reader.png, reader.info);
    image.pixels.resize(rowBytes * image.height);
    std::vector<png_bytep> rows;
    for (int y = 0; y < image.height; ++y) rows.push_back(&image.pixels[y * rowBytes]);
    png_read_image(reader.png, rows.data());
    return {image.width, image.height, png_get_channels(reader.png, reader.info), std::move(image.pixels)};
}

}  // namespace

PngValues decodePngValues(std::string_view bytes) { return readPng(bytes, png_set_packing); }

Image decodePng(std::string_view bytes) {
    PngValues values = readPng(bytes, [](png_structp png) {
        png_set_expand(png);
        png_set_strip_16(png);
        png_set_gray_to_rgb(png);
    });
    return {values.width, values.height, std::move(values.bytes)};
}

}  // namespace equant::codec
