#include "core/data/image/image_codecs.h"

#include <tiffio.h>
#include <turbojpeg.h>
#include <webp/demux.h>
#include <cstring>
#include <memory>

namespace equant::codec {
namespace {

template <class T, class Result>
auto owned(T* handle, Result (*release)(T*)) {
    return std::unique_ptr<T, Result (*)(T*)>(handle, release);
}

void dropAlpha(const uint8_t* rgba, Image& image) {
    for (size_t i = 0; i < image.pixels.size() / 3; ++i) std::copy_n(rgba + 4 * i, 3, &image.pixels[3 * i]);
}

struct TiffBytes {
    std::string_view all;
    uint64_t position = 0;

    static tmsize_t read(thandle_t handle, void* buffer, tmsize_t size) {
        auto& self = *static_cast<TiffBytes*>(handle);
        const size_t count = self.all.copy(static_cast<char*>(buffer), size, std::min(self.position, self.all.size()));
        self.position += count;
        return tmsize_t(count);
    }
    static toff_t seek(thandle_t handle, toff_t offset, int from) {
        auto& self = *static_cast<TiffBytes*>(handle);
        if (from != SEEK_SET) offset += from == SEEK_CUR ? self.position : self.all.size();
        return self.position = offset;
    }
    static toff_t size(thandle_t handle) { return static_cast<TiffBytes*>(handle)->all.size(); }
};

TIFF* openTiff(TiffBytes& bytes) {
    constexpr tmsize_t kLargestBuffer = tmsize_t(1) << 31;
    const auto options = owned(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    const auto silence = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), silence, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), silence, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kLargestBuffer);
    return TIFFClientOpenExt(
        "image", "rm", &bytes, TiffBytes::read, [](thandle_t, void*, tmsize_t) { return tmsize_t(0); }, TiffBytes::seek,
        [](thandle_t) { return 0; }, TiffBytes::size, nullptr, nullptr, options.get());
}

}  // namespace

Decoded decodeJpeg(std::string_view bytes) {
    const auto decoder = owned(tjInitDecompress(), tjDestroy);
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colours = 0;
    // libjpeg-turbo gives no RGB for print colours or unusual subsampling.
    if (tjDecompressHeader3(decoder.get(), dataOf(bytes), bytes.size(), &width, &height, &subsampling, &colours) != 0 ||
        colours == TJCS_CMYK || colours == TJCS_YCCK || width < 1) {
        return {decodeWithStb(bytes), exifOrientation(bytes)};
    }
    Image image = blankImage(width, height);
    if (tjDecompress2(decoder.get(), dataOf(bytes), bytes.size(), image.pixels.data(), width, 0, height, TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS) != 0) {
        const std::string reason = tjGetErrorStr2(decoder.get());
        if (tjGetErrorCode(decoder.get()) == TJERR_FATAL || reason.starts_with("Premature")) refuseImage(reason);
    }
    return {std::move(image), exifOrientation(bytes)};
}

Decoded decodeWebp(std::string_view bytes) {
    const WebPData data{dataOf(bytes), bytes.size()};
    const auto chunks = owned(WebPDemux(&data), WebPDemuxDelete);
    if (!chunks) refuseImage("damaged data");
    Decoded decoded{blankImage(WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_WIDTH),
                               WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_HEIGHT))};
    // The decoder of animations takes a still image too, as its first frame.
    const auto decoder = owned(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    uint8_t* frame = nullptr;
    int time = 0;
    if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &frame, &time) == 0) refuseImage("damaged data");
    dropAlpha(frame, decoded.image);
    if (WebPChunkIterator exif; WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
        decoded.orientation = exifOrientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
        WebPDemuxReleaseChunkIterator(&exif);
    }
    return decoded;
}

Decoded decodeTiff(std::string_view bytes) {
    TiffBytes source{bytes};
    const auto tiff = owned(openTiff(source), TIFFClose);
    if (!tiff) refuseImage("damaged data");
    uint32_t width = 0;
    uint32_t height = 0;
    uint16_t orientation = ORIENTATION_TOPLEFT;
    uint16_t extraCount = 0;
    uint16_t* extras = nullptr;
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation);
    if (TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extraCount, &extras) != 0 && extraCount == 1) {
        // Told that alpha is multiplied in already, libtiff leaves the colours alone.
        uint16_t multiplied = EXTRASAMPLE_ASSOCALPHA;
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &multiplied);
    }
    if (std::array<char, 1024> reason{}; TIFFRGBAImageOK(tiff.get(), reason.data()) == 0) refuseImage(reason.data());
    Decoded decoded{blankImage(width, height), orientation};
    std::vector<uint32_t> raster(size_t(width) * height);
    // Asking for the file's own orientation gives the rows as they are stored; libtiff cannot turn an image.
    if (TIFFReadRGBAImageOriented(tiff.get(), width, height, raster.data(), orientation, 1) == 0)
        refuseImage("damaged data");
    dropAlpha(reinterpret_cast<const uint8_t*>(raster.data()), decoded.image);
    return decoded;
}

}  // namespace equant::codec
