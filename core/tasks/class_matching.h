#pragma once

#include "core/data/labels/truths.h"

namespace equant {

/// Which of the labels' classes each of a detector's classes is.
struct ClassMatch {
    std::vector<int32_t> kinds;  ///< by the model's class; -1 for one that the labels lack. Empty if they are the same.
    Names names;                 ///< by the labels' kind

    [[nodiscard]] int32_t kindOf(int32_t modelClass) const {
        if (kinds.empty()) return modelClass;
        return size_t(modelClass) < kinds.size() ? kinds[modelClass] : -1;
    }
};

/// By name where the model's names are known, and else by order or by id. `classes` is the model's number of them, or 0
/// if it does not show. Throws if the two do not belong together.
ClassMatch matchClasses(const Truths& truths, const Names& modelNames, size_t classes);

}  // namespace equant
