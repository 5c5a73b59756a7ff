#pragma once

#include "core/quant/plan.h"

// Some runtimes take a float model and read their scales from a file beside it.
namespace equant {

/// The extension of a format's side file, or "" if it has none.
std::string sideExtension(ExportFormat format);

/// The float model for such a runtime: refinements are written into it, and each weight already lies on its grid, so
/// the runtime's own rounding rule cannot change it.
Graph floatModelFor(const Graph& graph, const Plan& plan, ExportFormat format);

std::string sideFileText(const Graph& graph, const Plan& plan, ExportFormat format);

}  // namespace equant
