#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/data/image.h"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <turbojpeg.h>

#include <cstring>

namespace equant {
namespace {

constexpr Message kBadImage{"bad-image", "The image cannot be decoded: %1.",
                            "Remove it, or save it again as JPEG or PNG."};
constexpr Message kHugeImage{"huge-image", "The image has %1 × %2 pixels, above the limit of %3 megapixels.",
                             "Scale it down."};

constexpr int64_t kMostMegapixels = 256;

const uint8_t* dataOf(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

int lengthOf(std::string_view bytes) { return int(std::min<size_t>(bytes.size(), INT32_MAX)); }

Image blankImage(int width, int height) {
    if (int64_t(width) * height > kMostMegapixels * 1'000'000)
        throw Error(failure(kHugeImage, width, height, kMostMegapixels));
    return {width, height, std::vector<uint8_t>(size_t(width) * height * 3)};
}

/// stb fills what an uncompressed file lacks with black, and reads 16-bit PNM in the wrong byte order.
void requireWholeIfRaw(std::string_view bytes, size_t values) {
    const bool isPnm = bytes.starts_with("P5") || bytes.starts_with("P6");
    if (isPnm && stbi_is_16_bit_from_memory(dataOf(bytes), lengthOf(bytes)) != 0)
        throw Error(failure(kBadImage, "16-bit PNM"));
    const bool isRawTga = bytes.size() > 16 && bytes[1] == 0 && (bytes[2] == 2 || bytes[2] == 3) && bytes[16] != 16;
    uint32_t bmpSize = 0;
    if (bytes.starts_with("BM") && bytes.size() >= 6) std::memcpy(&bmpSize, &bytes[2], sizeof bmpSize);
    if (bytes.size() < (isPnm || isRawTga ? values : bmpSize)) throw Error(failure(kBadImage, "cut short"));
}

Image decodeOther(std::string_view bytes) {
    int width = 0;
    int height = 0;
    int channels = 0;
    const int length = lengthOf(bytes);
    if (stbi_info_from_memory(dataOf(bytes), length, &width, &height, &channels) == 0 || width < 1 || height < 1) {
        throw Error(failure(kBadImage, "unknown format"));
    }
    Image image = blankImage(width, height);
    requireWholeIfRaw(bytes, size_t(width) * height * channels);
    const std::unique_ptr<uint8_t, void (*)(void*)> pixels(
        stbi_load_from_memory(dataOf(bytes), length, &width, &height, &channels, 3), stbi_image_free);
    if (!pixels || width != image.width || height != image.height) throw Error(failure(kBadImage, "damaged data"));
    std::copy_n(pixels.get(), image.pixels.size(), image.pixels.begin());
    return image;
}

Image decodeJpeg(std::string_view bytes) {
    const std::unique_ptr<void, int (*)(void*)> decoder(tjInitDecompress(), tjDestroy);
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colours = 0;
    // libjpeg-turbo gives no RGB for print colours or unusual subsampling.
    if (tjDecompressHeader3(decoder.get(), dataOf(bytes), bytes.size(), &width, &height, &subsampling, &colours) != 0 ||
        colours == TJCS_CMYK || colours == TJCS_YCCK || width < 1) {
        return decodeOther(bytes);
    }
    Image image = blankImage(width, height);
    if (tjDecompress2(decoder.get(), dataOf(bytes), bytes.size(), image.pixels.data(), width, 0, height, TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) != 0) {
        const std::string reason = tjGetErrorStr2(decoder.get());
        if (tjGetErrorCode(decoder.get()) == TJERR_FATAL || reason.starts_with("Premature"))
            throw Error(failure(kBadImage, reason));
    }
    return image;
}

int exifOrientation(std::string_view bytes) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_data(dataOf(bytes), bytes.size()),
                                                              exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    return entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
}

Image upright(Image stored, int orientation) {
    if (orientation < 2 || orientation > 8) return stored;
    const bool swapped = orientation >= 5;
    const bool mirrorX = contains(std::array{2, 3, 7, 8}, orientation);
    const bool mirrorY = contains(std::array{3, 4, 6, 7}, orientation);
    Image image = swapped ? blankImage(stored.height, stored.width) : blankImage(stored.width, stored.height);
    for (int y = 0; y < stored.height; ++y) {
        for (int x = 0; x < stored.width; ++x) {
            const size_t across = mirrorX ? stored.width - 1 - x : x;
            const size_t down = mirrorY ? stored.height - 1 - y : y;
            const size_t to = swapped ? across * image.width + down : down * image.width + across;
            std::copy_n(&stored.pixels[(size_t(y) * stored.width + x) * 3], 3, &image.pixels[to * 3]);
        }
    }
    return image;
}

}  // namespace

bool isImageFile(const Path& file) {
    return isOneOf(extensionOf(file), {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".tga"});
}

Image decodeImage(std::string_view bytes) {
    return bytes.starts_with("\xFF\xD8") ? upright(decodeJpeg(bytes), exifOrientation(bytes)) : decodeOther(bytes);
}

}  // namespace equant
