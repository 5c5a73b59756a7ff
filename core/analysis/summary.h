#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

namespace equant {

struct ModelSummary {
    int64_t opset = 0;
    size_t nodes = 0;  ///< these counts include the bodies of control flow
    size_t weightedLayers = 0;
    uint64_t parameters = 0;
    uint64_t macs = 0;
    std::map<std::string, size_t> operators;
    std::map<std::string, size_t> blocks;  ///< LayerNorm, GELU and attention, fused or spelled out
    std::vector<ValueInfo> inputs;
    std::vector<ValueInfo> outputs;
    /// What limits quantization. One of severity Error means that the model can only be inspected.
    std::vector<Diagnostic> findings;
};

ModelSummary summarize(const Graph& graph);

}  // namespace equant
