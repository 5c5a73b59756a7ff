#include "core/data/image/framing.h"

#include "core/base/text.h"

#include <cstring>

namespace equant {
namespace {

constexpr Message kNoPhotoToDescribe{"input-without-data", "There is no data for the input '%1'.",
                                     "Give photos, from which it follows, or an array of that name."};

constexpr const char* kFramingEntry = "equant/framing";

Tensor descriptionOf(const Framing& framing, const ValueInfo& input) {
    const auto pair = [](double first, double second) {
        return Tensor({1, 2}, std::vector{float(first), float(second)});
    };
    const auto& [x, y, isOfPhoto] = framing;
    if (input.name == kPhotoSizeInput) return pair(x.photo, y.photo);
    if (input.name == "im_shape") return pair(y.input, x.input);
    if (input.name == "scale_factor") return pair(y.length / y.photo, x.length / x.photo);
    const auto side = [&](size_t axis, int own) {
        return input.shape && (*input.shape)[axis] > 0 ? (*input.shape)[axis] : own;
    };
    const Shape shape{1, side(1, y.input), side(2, x.input)};
    std::vector<float> mask;
    for (int64_t row = 0; row < shape[1]; ++row) {
        for (int64_t column = 0; column < shape[2]; ++column)
            mask.push_back(y.shows(row * y.input / shape[1]) && x.shows(column * x.input / shape[2]) ? 1 : 0);
    }
    return {shape, std::move(mask)};
}

Framing framingOfArrays(const Feed& feed) {
    const Tensor picture = pictureIn(feed);
    if (picture.isNull()) return {};
    const size_t first = picture.shape()[1] > 4 && picture.shape()[3] <= 4 ? 1 : 2;
    const auto filling = [](int64_t size) { return Framing::Axis{int(size), int(size), 0, double(size)}; };
    Framing framing{filling(picture.shape()[first + 1]), filling(picture.shape()[first])};
    if (const auto given = feed.find(kPhotoSizeInput); given != feed.end() && given->second.size() == 2) {
        framing.x.photo = int(given->second.toIntegers()[0]);
        framing.y.photo = int(given->second.toIntegers()[1]);
    }
    return framing;
}

}  // namespace

void Framing::putInto(Feed& feed) const {
    feed[kFramingEntry] = Tensor(DataType::UInt8, {sizeof(Framing)}, Tensor::adopt(std::vector{*this}));
}

Framing Framing::takeFrom(Feed& feed, const std::vector<ValueInfo>& inputs) {
    Framing framing;
    if (const auto entry = feed.extract(kFramingEntry)) {
        std::memcpy(&framing, entry.mapped().bytes().view.data(), sizeof framing);
    } else {
        framing = framingOfArrays(feed);
    }
    for (const ValueInfo& input : inputs) {
        if (!input.mustBeFed() || feed.contains(input.name) || !describesPhoto(input)) continue;
        if (!framing.isOfPhoto) throw Error(failure(kNoPhotoToDescribe, input.name));
        feed[input.name] = descriptionOf(framing, input);
    }
    return framing;
}

bool describesPhoto(const ValueInfo& input) {
    const auto hasRank = [&](size_t rank) { return !input.shape || input.shape->size() == rank; };
    return input.name == "pixel_mask"
               ? hasRank(3)
               : isOneOf(input.name, {kPhotoSizeInput, "im_shape", "scale_factor"}) && hasRank(2);
}

Tensor pictureIn(const Feed& feed) {
    Tensor largest;
    for (const auto& [name, tensor] : feed) {
        if (tensor.rank() == 4 && (largest.isNull() || tensor.size() > largest.size())) largest = tensor;
    }
    return largest;
}

}  // namespace equant
