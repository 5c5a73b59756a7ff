#include "core/quant/weights.h"
#include "core/speed/rewrite.h"

// The integer AveragePool is slower than the float one. A depthwise convolution with equal weights is the same sum.
namespace equant {
namespace {

bool poolAsConv(Graph& graph, Plan& plan) {
    NameSource names(graph);
    bool changed = false;
    for (Node& node : graph.nodes) {
        const NodePlan* planned = node.is("AveragePool") ? plan.active(node.name) : nullptr;
        const auto input = planned != nullptr ? graph.info(node.input(0)).shape : std::nullopt;
        if (!input || input->at(1) < 2 || planned->outputs.empty() || node.integer("ceil_mode") != 0) continue;
        const bool isPadded = node.attribute<std::string>("auto_pad").starts_with("SAME") ||
                              std::ranges::any_of(node.attribute<Shape>("pads"), [](int64_t pad) { return pad != 0; });
        if (isPadded && node.integer("count_include_pad") == 0) continue;
        auto shape = node.attribute<Shape>("kernel_shape");
        const float share = 1 / float(elementCount(shape));
        shape.insert(shape.begin(), {input->at(1), 1});
        const Tensor weights(shape, std::vector(elementCount(shape), share));
        node.op = "Conv";
        node.inputs.push_back(names.fresh(node.name + "/weights"));
        graph.constants[node.input(1)] = weights;
        node.attributes.erase("ceil_mode");
        node.attributes.erase("count_include_pad");
        node.attributes["group"] = input->at(1);
        plan.nodes.at(node.name).role = Role::Weighted;
        plan.nodes.at(node.name).weights = fitWeights(weights, {.scheme = {.isSigned = true, .symmetric = true}});
        changed = true;
    }
    return changed;
}

}  // namespace

Rewrite poolAsConvRewrite() { return {.name = "pool-as-conv", .beforeLowering = poolAsConv}; }

}  // namespace equant
