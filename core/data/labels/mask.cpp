#include "core/data/labels/mask.h"

#include "core/data/formats/npy.h"
#include "core/data/image/image_codecs.h"

namespace equant {
namespace {

constexpr Message kColouredMask{"coloured-mask", "The mask holds colours, and no class numbers.",
                                "Save it as a PNG with a palette, or with each class as a grey value."};
constexpr Message kLossyMask{
    "bad-mask", "A mask has to be a PNG, or an array of two axes, since other formats blur its class numbers.",
    "Export the masks as PNG."};

Mask maskOfPng(std::string_view bytes) {
    const auto [columns, rows, channels, pixels] = codec::decodePngValues(bytes);
    const size_t width = pixels.size() / rows / columns / channels;
    Mask mask{columns, rows};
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
