#include "core/quant/kernel_guards.h"

namespace equant {
namespace {

bool readsCodes(const GraphIndex& index, const Node& node, size_t slot) {
    const Node* producer = index.producer(node.input(slot));
    return producer != nullptr && producer->is("DequantizeLinear");
}

bool isQuantizedNext(const GraphIndex& index, const Node& node) {
    return std::ranges::any_of(index.consumers(node.output()), [&](const Node* reader) {
        return reader->is("QuantizeLinear") || (reader->is({"Relu", "Clip"}) && isQuantizedNext(index, *reader));
    });
}

/// Between a DQ and a Q, an operator gets its integer kernel whether it was meant to or not.
bool wouldLeaveFloat(const GraphIndex& index, const Node& node, const NodePlan& planned) {
    const bool isMeantAsFloat = !planned.active || (planned.weights && !readsCodes(index, node, 1));
    const bool onlyMoves = planned.role == Role::Passive && !node.is("Resize");
    return isMeantAsFloat && !onlyMoves && readsCodes(index, node, 0) && isQuantizedNext(index, node);
}

/// A matrix product that is followed by a clamp gets its integer kernel only if a Q comes next.
bool wouldLoseKernel(const GraphIndex& index, const Node& node) {
    const Node* next = index.soleConsumer(node.output());
    return node.is({"MatMul", "Gemm"}) && readsCodes(index, node, 0) && readsCodes(index, node, 1) && next != nullptr &&
           next->is({"Relu", "Clip"}) && !isQuantizedNext(index, node);
}

}  // namespace

void guardKernels(Graph& lowered, const Plan& plan, const Target& target, NameSource& names) {
    const GraphIndex index(lowered);
    std::vector<Node> nodes;
    for (const Node& node : lowered.nodes) {
        const NodePlan* planned = plan.node(node.name);
        Node guarded = node;
        // A Sum of one operand is a copy that no optimization removes.
        if (planned != nullptr && wouldLeaveFloat(index, node, *planned)) {
            guarded.inputs[0] = names.fresh(node.name + "/float_input");
            nodes.push_back({names.fresh(node.name + "/keep_float"), "Sum", {node.input(0)}, {guarded.input(0)}});
        } else if (planned != nullptr && target.keepsFastKernels && wouldLoseKernel(index, node)) {
            guarded.outputs = {names.fresh(node.name + "/product")};
            nodes.push_back(guarded);
            guarded = {names.fresh(node.name + "/keep_kernel"), "Sum", guarded.outputs, node.outputs};
        }
        nodes.push_back(std::move(guarded));
    }
    lowered.nodes = std::move(nodes);
}

}  // namespace equant
