#include "core/speed/rewrite.h"

#include "core/base/text.h"
#include "core/quant/lowering.h"
#include "core/quant/pairs.h"
#include "core/quant/weights.h"

namespace equant {

Registry<Rewrite>& rewrites() {
    static Registry<Rewrite> list("speed.rewrites", {
                                                        EQUANT_LISTED(Rewrite, foldShufflesRewrite),
                                                        EQUANT_LISTED(Rewrite, poolAsConvRewrite),
                                                        EQUANT_LISTED(Rewrite, padChannelsRewrite),
                                                        EQUANT_LISTED(Rewrite, padInputRewrite),
                                                        EQUANT_LISTED(Rewrite, foldScalesRewrite),
                                                        EQUANT_LISTED(Rewrite, integerGatesRewrite),
                                                    });
    return list;
}

Graph lowerForExport(Graph graph, Plan plan, const Target& target, Names* applied) {
    const Names wanted = plan.rewrites;
    for (const std::string& name : wanted) std::ignore = rewrites().at(name);
    Names done;
    for (const Rewrite& rewrite : rewrites()) {
        if (rewrite.beforeLowering && contains(wanted, rewrite.name) && rewrite.beforeLowering(graph, plan))
            done.push_back(rewrite.name);
    }
    Graph lowered = lower(graph, plan, target);
    for (const Rewrite& rewrite : rewrites()) {
        if (rewrite.afterLowering && contains(wanted, rewrite.name) && rewrite.afterLowering(lowered))
            done.push_back(rewrite.name);
    }
    if (applied != nullptr) *applied = done;
    return lowered;
}

void rearrangeWeights(Graph& graph, Plan& plan, const Node& layer, const std::function<Tensor(const Tensor&)>& change) {
    Tensor& weights = graph.constants.at(layer.input(1));
    const auto entry = plan.nodes.find(layer.name);
    if (entry == plan.nodes.end() || !entry->second.weights) {
        weights = change(weights);
        return;
    }
    NodePlan& planned = entry->second;
    Quantizer& quantizer = *planned.weights;
    const Tensor exact = change(weightsOf(graph, layer, planned));
    planned.refinedWeights = change(quantizer.fake(weightsOf(graph, layer, planned)));
    weights = change(weights);
    if (quantizer.axis) {
        quantizer.scales.resize(weights.shape()[*quantizer.axis], quantizer.scales.front());
        quantizer.zeroPoints.resize(quantizer.scales.size(), quantizer.zeroPoints.front());
    }
    if (planned.onlyStoresWeights()) quantizer.pairAxis.reset();
    if (!quantizer.pairAxis || quantizer.fake(planned.refinedWeights) == planned.refinedWeights) return;
    // The weights have new neighbours, and some of those pairs need a wider scale.
    const std::vector<float> needed = fitWeights(exact, quantizer).scales;
    for (size_t i = 0; i < needed.size(); ++i) quantizer.scales[i] = std::max(quantizer.scales[i], needed[i]);
    planned.refinedWeights = exact;
}

}  // namespace equant
