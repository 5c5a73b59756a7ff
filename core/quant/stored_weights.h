#pragma once

#include "core/quant/plan.h"

// Weights that no integer kernel can take. They are stored in 8 bits, and the runtime expands them as it loads.

namespace equant {

/// For Plan::storing.
std::map<std::string, bool> nodesToStore(const Graph& graph);

void storeWeights(Graph& lowered, const Plan& plan, NameSource& names);

/// Keeps one of each set of large, equal constants, in the outermost graph if a body has it.
void shareConstants(Graph& graph, NameSource& names);

}  // namespace equant
