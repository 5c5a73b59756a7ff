#pragma once

#include "core/quant/plan.h"

// Some runtimes take a float model and read their scales from a file beside it.
namespace equant {

/// The tensors that the exported model quantizes, in graph order.
std::vector<std::pair<std::string, Quantizer>> quantizedTensors(const Graph& graph, const Plan& plan);

/// The float model for such a runtime: refinements are written into it, and each weight already lies on its grid, so
/// the runtime's own rounding rule cannot change it.
Graph floatModelFor(const Graph& graph, const Plan& plan);

}  // namespace equant
