#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"
#include "core/quant/target.h"

namespace equant {

/// Which of the model's operators the target's runtime lacks, and which stay in float. It needs no data and no time.
Diagnostics checkOperators(const Graph& graph, const Target& target);

}  // namespace equant
