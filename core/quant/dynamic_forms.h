#pragma once

#include "core/quant/plan.h"

// Layers whose tensors cannot be observed from outside can still compute in integers, with ranges taken at run time.

namespace equant {

/// For an LSTM, and for a Loop or a Scan with one of those or a matrix layer in it.
bool hasDynamicForm(const Graph& graph, const Node& node);

/// For Plan::dynamic.
void writeDynamicForms(Graph& lowered, const Plan& plan, const Target& target, NameSource& names);

}  // namespace equant
