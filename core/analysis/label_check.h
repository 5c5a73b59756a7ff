#pragma once

#include "core/base/diagnostic.h"

namespace equant {

/// What a float classifier made of some labelled samples.
struct Answered {
    std::vector<int64_t> labels;
    std::vector<int64_t> picks;
    size_t classes = 0;     ///< 0 if the model gives only its pick
    size_t classNames = 0;  ///< as in Labels
};

inline constexpr std::string_view kAtChanceCode = "accuracy-at-chance";

/// Warnings for each sign that the labels do not number the classes as the model does.
Diagnostics checkLabels(const Answered& answered);

}  // namespace equant
