#pragma once

#include "core/quant/plan.h"

namespace equant {

struct LoweredGraph {
    Graph graph;
    /// Where to read a tensor of the float graph without breaking a fusion: behind its DequantizeLinear. Tensors that
    /// are not listed are read under their own name.
    std::map<std::string, std::string> taps;

    [[nodiscard]] const std::string& tap(const std::string& tensor) const {
        const auto found = taps.find(tensor);
        return found == taps.end() ? tensor : found->second;
    }
};

/// The QDQ graph of a calibrated plan, with integer weights. Inputs, outputs and nodes keep their names.
/// It also serves a piece of the planned graph, cut out with Graph::extract.
LoweredGraph lower(const Graph& graph, const Plan& plan, const Target& target);

}  // namespace equant
