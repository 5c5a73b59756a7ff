#pragma once

#include "core/graph/graph.h"

namespace equant {

/// As in Module.
struct ModuleLevel {
    std::string name;
    std::string_view kind;
};
using ModulePath = std::vector<ModuleLevel>;

/// For each node, the modules that it lies in, the outermost first.
std::vector<ModulePath> modulePathsOf(const Graph& graph);

}  // namespace equant
