#pragma once

#include "core/data/image/image.h"

// One decoder for each library. They give the pixels as they are stored.
namespace equant::codec {

struct Decoded {
    Image image;
    int orientation = 1;  ///< as EXIF numbers them
};

Decoded decodeJpeg(std::string_view bytes);
Decoded decodeWebp(std::string_view bytes);
Decoded decodeTiff(std::string_view bytes);
Image decodePng(std::string_view bytes);

/// A PNG's grey values, palette indices or colours. Each takes one byte, or two with the high one first.
struct PngValues {
    int width = 0;
    int height = 0;
    size_t channels = 0;
    std::vector<uint8_t> bytes;
};
PngValues decodePngValues(std::string_view bytes);

/// BMP, GIF, PNM, TGA, and JPEG in print colours.
Image decodeWithStb(std::string_view bytes);

/// Refuses a size beyond the limit, before anything is decoded.
Image blankImage(int64_t width, int64_t height);
[[noreturn]] void refuseImage(std::string_view reason);
/// Of a JPEG file, or of the EXIF block that another format holds; 1 if it says nothing.
int exifOrientation(std::string_view bytes);

inline const uint8_t* dataOf(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

}  // namespace equant::codec
