#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Where a layer's work begins and ends, with the operators that tools fuse into it or put around it.
struct LayerSpan {
    std::string node;
    std::string input;
    std::string result;
};

struct LayerMatch {
    LayerSpan exact;
    LayerSpan other;
};

/// Pairs the weighted layers of two forms of one model, in the first one's order. It goes by the signs of their
/// weights, which rounding and rescaling keep, then by their names, and last by their order.
std::vector<LayerMatch> matchLayers(const Graph& exact, const Graph& other);

}  // namespace equant
