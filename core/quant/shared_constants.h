#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Keeps one of each set of large, equal constants, in the outermost graph if a body has it.
void shareConstants(Graph& graph, NameSource& names);

}  // namespace equant
