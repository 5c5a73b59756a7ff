#include "core/graph/layer.h"
#include "core/speed/rewrite.h"

// Equalizing and smoothing may put a Mul before a layer, for the sake of its quantizer. Where the layer ends up in
// float, the Mul moves to its weights, and is done once as the model loads.
namespace equant {
namespace {

/// The factors in a shape that multiplies the layer's weights by input; absent if the layer cannot take them.
std::optional<Tensor> factorsForWeights(const Graph& graph, const GraphIndex& index, const Node& layer, const Node& mul,
                                        const Tensor& factors) {
    const Node* rescale = index.producer(layer.input(1));
    const Node* widen = rescale != nullptr && rescale->is("Mul") ? index.producer(rescale->input(0)) : nullptr;
    const Tensor* codes = widen != nullptr && widen->is("Cast") ? graph.constant(widen->input(0)) : nullptr;
    if (codes == nullptr || layer.input(0) != mul.output() || !layer.is({"Conv", "MatMul"})) return {};
    const int64_t groups = layer.integer("group", 1);
    const bool isDepthwise = groups > 1 && codes->shape()[0] == groups && codes->shape()[1] == 1;
    if (groups > 1 && !isDepthwise) return {};
    const int axis = layer.is("MatMul") || isDepthwise ? 0 : 1;
    const auto values = layer.is("Conv")
                            ? perChannelValues(factors, codes->rank(), 1, codes->shape()[axis])
                            : perChannelValues(factors, graph.rankOf(mul.output()).value_or(1), -1, codes->shape()[0]);
    return values ? std::optional(perChannelTensor(*values, codes->rank(), axis)) : std::nullopt;
}

bool reducesRows(const Graph& graph, const Node& reduction) {
    const Tensor* axes = graph.constant(reduction.input(1));
    return reduction.integer("keepdims", 1) == 1 &&
           (axes != nullptr ? axes->toIntegers() : reduction.attribute<Shape>("axes")) == Shape{-1};
}

/// Smoothing divides attention's rows by their peaks, and multiplies the product by them. In float the two cancel.
bool dropRowScales(Graph& graph) {
    const Graph before = graph;
    const GraphIndex index(before);
    for (const Node& divide : before.nodes) {
        const Node* peak = divide.is("Div") ? index.producer(divide.input(1)) : nullptr;
        if (peak == nullptr || !peak->is("ReduceMax") || !reducesRows(before, *peak)) continue;
        const Node* mix = index.soleConsumer(divide.output());
        if (mix == nullptr || !mix->is("MatMul") || mix->input(0) != divide.output()) continue;
        const Node* multiply = index.soleConsumer(mix->output());
        if (multiply == nullptr || !multiply->is("Mul") || multiply->input(1) != peak->output()) continue;
        graph.node(mix->name).inputs[0] = divide.input(0);
        std::swap(graph.node(mix->name).outputs, graph.node(multiply->name).outputs);
        std::erase_if(graph.nodes, [&](const Node& node) { return node.name == multiply->name; });
    }
    if (graph.nodes.size() == before.nodes.size()) return false;
    graph.prune();
    return true;
}

bool foldScales(Graph& graph) {
    const bool dropped = dropRowScales(graph);
    const Graph before = graph;
    const GraphIndex index(before);
    NameSource names(graph);
    for (const Node& mul : before.nodes) {
        const auto slot = mul.is("Mul") && !before.isOutput(mul.output()) ? constantOperand(before, mul) : std::nullopt;
        if (!slot) continue;
        const auto factorsFor = [&](const Node* layer) {
            return factorsForWeights(before, index, *layer, mul, before.constants.at(mul.input(*slot)));
        };
        const auto& readers = index.consumers(mul.output());
        if (!std::ranges::all_of(readers, [&](const Node* layer) { return factorsFor(layer).has_value(); })) continue;
        for (const Node* layer : readers) {
            const Node scaled{names.fresh(layer->name + "/scale_inputs"),
                              "Mul",
                              {layer->input(1), names.fresh(layer->name + "/input_factors")},
                              {names.fresh(layer->name + "/scaled_weights")}};
            graph.constants[scaled.input(1)] = factorsFor(layer).value();
            graph.node(layer->name).inputs[0] = mul.input(1 - *slot);
            graph.node(layer->name).inputs[1] = scaled.output();
            graph.nodes.push_back(scaled);
        }
    }
    if (graph.nodes.size() == before.nodes.size()) return dropped;
    graph.sort();
    graph.prune();
    return true;
}

}  // namespace

Rewrite foldScalesRewrite() { return {.name = kFoldScales, .afterLowering = foldScales}; }

}  // namespace equant
