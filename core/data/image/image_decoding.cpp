#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/data/image/image_codecs.h"

#include <libexif/exif-data.h>

namespace equant {
namespace {

constexpr Message kBadImage{"bad-image", "The image cannot be decoded: %1.",
                            "Remove it, or save it again as JPEG or PNG."};
constexpr Message kHugeImage{"huge-image", "The image has %1 × %2 pixels, above the limit of %3 megapixels.",
                             "Scale it down."};

constexpr int64_t kMostMegapixels = 256;

int pngOrientation(std::string_view bytes) {
    // After the signature, each chunk is its length, its type, its data and a checksum.
    for (size_t at = 8; at + 12 <= bytes.size();) {
        size_t length = 0;
        for (const char digit : bytes.substr(at, 4)) length = length << 8 | uint8_t(digit);
        if (bytes.substr(at + 4, 4) == "eXIf") return codec::exifOrientation(bytes.substr(at + 8, length));
        at += length + 12;
    }
    return 1;
}

/// libexif gives up at a segment that it does not know, such as a comment.
std::string_view exifSegmentOf(std::string_view jpeg) {
    constexpr char kStartOfScan = '\xDA';
    for (size_t at = 2; at + 4 <= jpeg.size() && jpeg[at] == '\xFF' && jpeg[at + 1] != kStartOfScan;) {
        const size_t length = uint8_t(jpeg[at + 2]) << 8 | uint8_t(jpeg[at + 3]);
        if (jpeg[at + 1] == '\xE1' && jpeg.substr(at + 4).starts_with("Exif")) return jpeg.substr(at + 4, length - 2);
        at += jpeg[at + 1] == '\xFF' ? 1 : length + 2;
    }
    return {};
}

codec::Decoded decodeAsStored(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xD8")) return codec::decodeJpeg(bytes);
    if (bytes.starts_with("RIFF")) return codec::decodeWebp(bytes);
    if (bytes.starts_with("II") || bytes.starts_with("MM")) return codec::decodeTiff(bytes);
    if (bytes.starts_with("\x89PNG")) return {codec::decodePng(bytes), pngOrientation(bytes)};
    return {codec::decodeWithStb(bytes)};
}

Image upright(Image stored, int orientation) {
    if (orientation < 2 || orientation > 8) return stored;
    const bool swapped = orientation >= 5;
    const bool mirrorX = contains(std::array{2, 3, 7, 8}, orientation);
    const bool mirrorY = contains(std::array{3, 4, 6, 7}, orientation);
    Image image =
        swapped ? codec::blankImage(stored.height, stored.width) : codec::blankImage(stored.width, stored.height);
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

Image codec::blankImage(int64_t width, int64_t height) {
    if (width < 1 || height < 1) refuseImage("no pixels");
    if (double(width) * double(height) > kMostMegapixels * 1e6)
        throw Error(failure(kHugeImage, width, height, kMostMegapixels));
    return {int(width), int(height), std::vector<uint8_t>(width * height * 3)};
}

void codec::refuseImage(std::string_view reason) { throw Error(failure(kBadImage, reason)); }

int codec::exifOrientation(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xD8")) bytes = exifSegmentOf(bytes);
    std::string marked;
    // libexif wants the mark that a JPEG's block begins with.
    if (bytes.starts_with("II") || bytes.starts_with("MM")) bytes = marked.append("Exif\0\0", 6).append(bytes);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_data(dataOf(bytes), bytes.size()),
                                                              exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    return entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
}

bool isImageFile(const Path& file) {
    return isOneOf(extensionOf(file), {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp",
                                       ".gif", ".pnm", ".ppm", ".pgm", ".tga"});
}

Image decodeImage(std::string_view bytes) {
    codec::Decoded stored = decodeAsStored(bytes);
    return upright(std::move(stored.image), stored.orientation);
}

}  // namespace equant
