#pragma once

#include "core/base/registry.h"
#include "core/quant/plan.h"

namespace equant {

/// Another way to write a quantized model, which may reach faster kernels. It has one of the two functions, and that
/// returns whether it found anything to do. The document keeps the user's graph, and only the export is rewritten.
struct Rewrite {
    std::string name;
    bool addsNoise = false;
    std::function<bool(Graph&, Plan&)> beforeLowering;
    std::function<bool(Graph&)> afterLowering;
};

Registry<Rewrite>& rewrites();
/// The one rewrite that serves float layers. It never costs time.
constexpr const char* kFoldScales = "fold-scales";

/// The model that is exported: lowered, with the plan's rewrites. Its inner tensors may differ from the graph's.
/// `applied` gets the rewrites that changed it.
Graph lowerForExport(Graph graph, Plan plan, const Target& target, Names* applied = nullptr);

/// Gives a layer other weights, by a change that only moves its inputs or adds zeros, and keeps its grid if it can.
void rearrangeWeights(Graph& graph, Plan& plan, const Node& layer, const std::function<Tensor(const Tensor&)>& change);

}  // namespace equant
