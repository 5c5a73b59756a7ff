#pragma once

#include "core/data/samples/samples.h"
#include "core/quant/plan.h"

namespace equant {

struct LayerError {
    std::string node;
    std::string op;
    std::string tensor;             ///< where it is measured: the layer's output, behind any fused activation
    double aloneSnrDb = 0;          ///< with exact inputs; 200 for a layer in float
    double accumulatedSnrDb = 0;    ///< in the whole quantized model
    std::optional<double> clipped;  ///< the percentage of its input's or its result's values beyond their range

    void fields(auto& field) {
        field("node", node)("op", op)("tensor", tensor)("aloneSnrDb", aloneSnrDb)("accumulatedSnrDb", accumulatedSnrDb);
        field("clipped", clipped);
    }
};

/// One entry for each weighted layer and integer operator, in graph order, from a single pass over the samples.
std::vector<LayerError> measureLayerErrors(const Graph& graph, const Plan& plan, const Target& target,
                                           const Samples& samples, const Context& context);

}  // namespace equant
