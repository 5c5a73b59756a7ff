#include "core/data/image/image_codecs.h"

#include <cstring>
#include <memory>

// Compiled here, since the packaged library ends the process when one of its assertions fails on a damaged file.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_HDR
#define STBI_NO_PIC
#define STBI_NO_PNG
#define STBI_NO_PSD
#define STBI_ASSERT(holds) ((holds) ? void() : equant::codec::refuseImage("damaged data"))
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

namespace equant::codec {
namespace {

int lengthOf(std::string_view bytes) { return int(std::min<size_t>(bytes.size(), INT32_MAX)); }

/// stb fills what an uncompressed file lacks with black, and reads 16-bit PNM in the wrong byte order.
void requireWholeIfRaw(std::string_view bytes, size_t values) {
    const bool isPnm = bytes.starts_with("P5") || bytes.starts_with("P6");
    if (isPnm && stbi_is_16_bit_from_memory(dataOf(bytes), lengthOf(bytes)) != 0) refuseImage("16-bit PNM");
    const bool isRawTga = bytes.size() > 16 && bytes[1] == 0 && (bytes[2] == 2 || bytes[2] == 3) && bytes[16] != 16;
    uint32_t bmpSize = 0;
    if (bytes.starts_with("BM") && bytes.size() >= 6) std::memcpy(&bmpSize, &bytes[2], sizeof bmpSize);
    if (bytes.size() < (isPnm || isRawTga ? values : bmpSize)) refuseImage("cut short");
}

}  // namespace

Image decodeWithStb(std::string_view bytes) {
    int width = 0;
    int height = 0;
    int channels = 0;
    const int length = lengthOf(bytes);
    if (stbi_info_from_memory(dataOf(bytes), length, &width, &height, &channels) == 0) refuseImage("unknown format");
    // A BMP that is stored from the top down has a negative height.
    Image image = blankImage(width, std::abs(int64_t(height)));
    requireWholeIfRaw(bytes, size_t(image.width) * image.height * channels);
    const std::unique_ptr<uint8_t, void (*)(void*)> pixels(
        stbi_load_from_memory(dataOf(bytes), length, &width, &height, &channels, 3), stbi_image_free);
    if (!pixels || width != image.width || height != image.height) refuseImage("damaged data");
    std::copy_n(pixels.get(), image.pixels.size(), image.pixels.begin());
    return image;
}

}  // namespace equant::codec
