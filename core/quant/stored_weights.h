#pragma once

#include "core/quant/plan.h"

// Large constants that no integer kernel takes. They are stored as integers, and the runtime expands them as it loads.

namespace equant {

/// Fills in Plan::tables and Plan::storing, for all that the plan's layers leave over.
void planStorage(const Graph& graph, const std::map<std::string, const Message*>& spared, Plan& plan);

void storeWeights(Graph& lowered, const Plan& plan, NameSource& names);

}  // namespace equant
