#include "core/graph/node_writer.h"
#include "core/speed/rewrite.h"

// Hard-swish and SiLU multiply a tensor by a gate of itself, in float between two conversions. With the gate in 8 bits
// they stay in integers. A hard gate is a shift and a clamp, which an integer Add does by saturating.
namespace equant {
namespace {

bool isGateBetweenCodes(const Graph& graph, const GraphIndex& index, const Node& gate) {
    const Node* source = gate.is({"HardSigmoid", "Sigmoid"}) ? index.producer(gate.input(0)) : nullptr;
    const Node* product =
        source != nullptr && source->is("DequantizeLinear") ? index.soleConsumer(gate.output()) : nullptr;
    const Node* sink = product != nullptr && product->is("Mul") ? index.soleConsumer(product->output()) : nullptr;
    if (sink == nullptr || !sink->is("QuantizeLinear") || std::ranges::count(product->inputs, gate.input(0)) != 1)
        return false;
    const auto isByte = [&](const Node* node) { return graph.info(node->input(2)).type == DataType::UInt8; };
    return isByte(source) && isByte(sink) && gate.attribute("alpha", 0.2F) > 0 && gate.attribute("beta", 0.5F) > 0;
}

bool keepGatesInIntegers(Graph& graph) {
    constexpr float kTopCode = 255;
    const Graph before = graph;
    const GraphIndex index(before);
    NameSource names(graph);
    graph.nodes.clear();
    for (const Node& node : before.nodes) {
        if (!isGateBetweenCodes(before, index, node)) {
            graph.nodes.push_back(node);
            continue;
        }
        NodeWriter writer(graph, node, names);
        const auto number = [&](float value) { return writer.constant(Tensor::scalar(value)); };
        const std::string zero = writer.constant(Tensor::scalar(uint8_t(0)));
        const float slope = node.is("Sigmoid") ? 1 : node.attribute("alpha", 0.2F);
        std::string gate;
        if (node.is("Sigmoid")) {
            gate = writer.add("Sigmoid", node.inputs);
        } else {
            const std::string shift = writer.add(
                "DequantizeLinear",
                {writer.constant(Tensor::scalar(uint8_t(1))), number(node.attribute("beta", 0.5F) / slope), zero});
            gate = writer.add("Add", {node.input(0), shift});
        }
        writer.finish("DequantizeLinear", {writer.add("QuantizeLinear", {gate, number(1 / slope / kTopCode), zero}),
                                           number(1 / kTopCode), zero});
    }
    return graph.nodes.size() != before.nodes.size();
}

}  // namespace

Rewrite integerGatesRewrite() {
    return {.name = "integer-gates", .addsNoise = true, .afterLowering = keepGatesInIntegers};
}

}  // namespace equant
