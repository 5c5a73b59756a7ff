#pragma once

#include "core/passes/options.h"
#include "core/passes/pass_report.h"

namespace equant {

/// `Y = W·X + b` becomes `Y = (R·X + b) + S·X`, where S takes a part of every weight above the threshold and
/// `R = W − S`. A refusal leaves the graph untouched.
PassReport splitLayers(Graph& graph, const SplitOptions& options, uint64_t seed = 0);

/// The highest threshold at which a split still halves a layer's range; 0 if the node has no constant weights.
double halfOfLargestWeight(const Graph& graph, const Node& node);

}  // namespace equant
