#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Turns Constant nodes, and whatever is computed from constants and static shapes alone, into constants. Drops
/// Identity, and Dropout, which does nothing in inference.
void foldConstants(Graph& graph);

}  // namespace equant
