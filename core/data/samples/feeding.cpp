#include "core/data/samples/feeding.h"

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kPixelsUnsaid{"pixels-unsaid",
                                "Nothing says how this model's pixels are prepared, and a wrong guess would ruin it. "
                                "The likeliest presets are, in this order: %1.",
                                "Give the one that the model was trained with, as in --preprocess %2, or its own "
                                "--mean and --std. With enough labels, Equant finds it."};
static_assert(kPixelsUnsaid.code == kPixelsUnsaidCode);

}  // namespace

void refuseUnsaidPixels(const Names& likeliest) {
    throw Error(failure(kPixelsUnsaid, joined(likeliest), likeliest.at(0)));
}

}  // namespace equant
