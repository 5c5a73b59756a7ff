#pragma once

#include "core/quant/plan.h"

namespace equant {

/// Throws, naming the node, if the target cannot take this float model at all.
void requireTargetTakesModel(const Graph& graph, const Target& target);

/// Throws, naming the node, if a QDQ graph breaks one of the target's rules. It reads the graph, not the plan, so it
/// also catches faults of our own.
void requireTargetTakesExport(const Graph& lowered, const Target& target, const Graph& source = {});

}  // namespace equant
