#pragma once

#include "core/graph/graph.h"
#include "core/quant/quantizer.h"

namespace equant {

/// Another form for a node or a tensor than its plan has. A node with Precision::Float is not quantized at all.
struct Widening {
    std::string node;
    std::string tensor;  ///< one of the two is empty
    Precision precision = Precision::Float;
    bool keepsWeights = false;  ///< its weights stay as they are, and it computes in Float or takes Dynamic ranges

    auto operator<=>(const Widening&) const = default;

    void fields(auto& field) {
        field("node", node)("tensor", tensor)("precision", precision)("keepsWeights", keepsWeights);
    }
};

/// One variant of a planned model. It is all that a recipe stores of the planner's work.
struct Assignment {
    std::vector<Widening> widenings;
    Names rewrites;
    bool dropsRepairs = false;  ///< it is the original graph in float, with only its weights quantized

    auto operator<=>(const Assignment&) const = default;

    void fields(auto& field) { field("widenings", widenings)("rewrites", rewrites)("dropsRepairs", dropsRepairs); }
};

}  // namespace equant
