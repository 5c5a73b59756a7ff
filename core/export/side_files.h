#pragma once

#include "core/quant/plan.h"

// Some runtimes take a float model and read their scales from a file beside it.
namespace equant {

/// The tensors that the exported model quantizes, in graph order.
std::vector<std::pair<std::string, Quantizer>> quantizedTensors(const Graph& graph, const Plan& plan);

/// The model's float inputs and what its nodes compute in float, in graph order.
Names activationsOf(const Graph& graph);

/// Those that have a quantizer, with it. Refuses any that is not of 8-bit integers, which `format` cannot describe.
std::vector<std::pair<std::string, Quantizer>> eightBitActivations(const Graph& graph, const Plan& plan,
                                                                   std::string_view format);

/// For a side file with a line for each tensor: the name with '_' for each character up to `lastUnsafe`, and then a
/// hash of it. Refuses to change an input or an output.
std::string nameOnLine(const Graph& graph, const std::string& tensor, char lastUnsafe);
Graph withNamesOnLines(const Graph& model, char lastUnsafe);

/// The float model for such a runtime: refinements are written into it, and each weight already lies on its grid, so
/// the runtime's own rounding rule cannot change it.
Graph floatModelFor(const Graph& graph, const Plan& plan);

}  // namespace equant
