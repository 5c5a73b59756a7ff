#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Makes one kernel of each residual sum and the RMS normalization behind it. ONNX Runtime fuses only the latter, and
/// a small model's token takes about 4% longer so.
void fuseResidualNorms(Graph& graph);

}  // namespace equant
