#pragma once

#include "core/graph/graph.h"
#include "core/quant/quantizer.h"

namespace equant::autodiff {

/// The settings of a node that quantizes and dequantizes its first input. Its second input is the range: a minimum and
/// a maximum. The gradient treats rounding as the identity, which gives the range that of learned step size.
struct FakeQuantize {
    Scheme scheme;
    bool passesClipped = false;  ///< clipped elements get their gradient too, and the range gets none, as in Paddle
    float dropRate = 0;          ///< the share of elements that a seeded run leaves as they are

    [[nodiscard]] Node node(const std::string& input, const std::string& range, const std::string& output) const;
    void fields(auto& field) { field("scheme", scheme)("passesClipped", passesClipped)("dropRate", dropRate); }
};

bool isFakeQuantize(const Node& node);

}  // namespace equant::autodiff
