#include "core/data/labels/mask.h"

#include "core/data/formats/npy.h"
#include "core/data/image/image_codecs.h"

#include <png.h>

namespace equant {
namespace {

constexpr Message kColouredMask{"coloured-mask", "The mask holds colours, and no class numbers.",
                                "Save it as a PNG with a palette, or with each class as a grey value."};
constexpr Message kLossyMask{
    "bad-mask", "A mask has to be a PNG, or an array of two axes, since other formats blur its class numbers.",
    "Export the masks as PNG."};

struct PngReader {
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { codec::refuseImage(reason); },
        [](png_structp, const char*) {});
    png_infop info = png_create_info_struct(png);

    PngReader() = default;
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

Mask maskOfPng(std::string_view bytes) {
    const PngReader reader;
    png_set_read_fn(reader.png, &bytes, [](png_structp png, png_bytep target, size_t size) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (rest.copy(reinterpret_cast<char*>(target), size) < size) codec::refuseImage("cut short");
        rest.remove_prefix(size);
    });
    png_read_info(reader.png, reader.info);
    const Image size =
        codec::blankImage(png_get_image_width(reader.png, reader.info), png_get_image_height(reader.png, reader.info));
    png_set_packing(reader.png);
    png_set_strip_alpha(reader.png);
    png_set_interlace_handling(reader.png);
    png_read_update_info(reader.png, reader.info);

    const size_t rowBytes = png_get_rowbytes(reader.png, reader.info);
    std::vector<uint8_t> pixels(rowBytes * size.height);
    std::vector<png_bytep> rows;
    for (int y = 0; y < size.height; ++y) rows.push_back(&pixels[y * rowBytes]);
    png_read_image(reader.png, rows.data());

    const size_t channels = png_get_channels(reader.png, reader.info);
    const size_t width = rowBytes / size.width / channels;
    Mask mask{size.width, size.height};
    for (const uint8_t* pixel = pixels.data(); pixel != pixels.data() + pixels.size(); pixel += channels * width) {
        if (!std::equal(pixel + width, pixel + channels * width, pixel)) throw Error(failure(kColouredMask));
        mask.classes.push_back(width == 2 ? pixel[0] << 8 | pixel[1] : pixel[0]);
    }
    return mask;
}

}  // namespace

Mask readMask(const Path& file) {
    return blaming(file, [&] {
        const Bytes bytes = Bytes::of(readFile(file));
        if (bytes.view.starts_with("\x89PNG")) return maskOfPng(bytes.view);
        const Tensor array = extensionOf(file) == ".npy" ? parseNpy(bytes) : Tensor();
        if (array.rank() != 2) throw Error(failure(kLossyMask));
        const std::vector<int64_t> values = array.toIntegers();
        return Mask{int(array.shape()[1]), int(array.shape()[0]), {values.begin(), values.end()}};
    });
}

}  // namespace equant
