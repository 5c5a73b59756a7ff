#pragma once

#include "core/graph/tensor.h"

namespace equant {

/// One output of both models, as rows of `width` values.
struct RowTable {
    std::vector<float> expected;
    std::vector<float> got;
    size_t width = 1;
    bool areLabels = false;
};

inline constexpr size_t kNoPartner = SIZE_MAX;

/// For each expected row, the position of the row that the other model gives for it, or kNoPartner. The tables describe
/// the same rows, as a detector's boxes, scores and labels do. The closest pairs are made first.
std::vector<size_t> pairRows(std::span<const RowTable> tables);

}  // namespace equant
