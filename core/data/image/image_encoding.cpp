#include "core/data/image/image.h"

#include <turbojpeg.h>

namespace equant {

std::string encodeJpeg(const Image& image) {
    constexpr int kQuality = 90;
    const std::unique_ptr<void, int (*)(void*)> encoder(tjInitCompress(), tjDestroy);
    unsigned long size = tjBufSize(image.width, image.height, TJSAMP_444);
    std::string bytes(size, '\0');
    auto* buffer = reinterpret_cast<uint8_t*>(bytes.data());
    if (tjCompress2(encoder.get(), image.pixels.data(), image.width, 0, image.height, TJPF_RGB, &buffer, &size,
                    TJSAMP_444, kQuality, TJFLAG_NOREALLOC) != 0)
        throw std::runtime_error(tjGetErrorStr2(encoder.get()));
    bytes.resize(size);
    return bytes;
}

}  // namespace equant
