#pragma once

#include "core/quant/placement.h"

namespace equant {

/// Applies the widenings of nodes, in branches too, and passes over names that the graph lacks. Weights that get
/// another grid lose their refinements.
void widenNodes(const Graph& graph, Plan& plan, const Target& target, const PlacementOptions& placement,
                const std::vector<Widening>& widenings);

}  // namespace equant
