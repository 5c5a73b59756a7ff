#pragma once

#include "core/data/description/description.h"
#include "core/data/samples/sequence_options.h"

namespace equant {

/// How samples become a model's inputs: what its files say, with the user's choices over that.
struct Feeding {
    Preprocessing preprocessing;
    SequenceOptions sequence;
    ModelDescription description;
    std::optional<Diagnostic> whyPixels;  ///< tells the user how pixels are prepared, if there are any

    [[nodiscard]] Names classNames() const { return description.classNames.valueOr({}); }
};

/// The code of the error for pixels of which nothing says how they are prepared.
constexpr std::string_view kPixelsUnsaidCode = "pixels-unsaid";
/// `likeliest` are presets, and the error's first argument lists them.
[[noreturn]] void refuseUnsaidPixels(const Names& likeliest);

}  // namespace equant
