#include "core/train/autodiff/operators.h"

#include <fmt/format.h>

namespace equant::autodiff {

NodeRunner::NodeRunner(const Graph& model, Node node) : m_graph(model.emptyCopy()) {
    // One tensor may fill several slots, and each slot can be given something else.
    for (size_t slot = 0; slot < node.inputs.size() && node.bodies().empty(); ++slot) {
        if (!node.inputs[slot].empty()) node.inputs[slot] += fmt::format("/{}", slot);
    }
    for (const std::string& name : node.outputs) {
        if (!name.empty()) m_graph.outputs.push_back({name});
    }
    m_graph.nodes.push_back(std::move(node));
}

std::vector<Tensor> NodeRunner::run(const std::vector<Tensor>& inputs, const std::stop_token& stop) const {
    const Node& node = m_graph.nodes[0];
    const Names names = node.bodies().empty() ? node.inputs : node.reads();
    Feed feed;
    for (size_t slot = 0; slot < names.size(); ++slot) {
        if (!inputs[slot].isNull()) feed[names[slot]] = inputs[slot];
    }
    std::call_once(m_loaded, [&] {
        Graph typed = m_graph;
        for (const auto& [name, tensor] : feed) typed.inputs.push_back({name, tensor.type()});
        m_session.emplace(typed, Execution::Literal);
    });
    Feed results = m_session->run(feed, stop);
    std::vector<Tensor> outputs;
    outputs.reserve(node.outputs.size());
    for (const std::string& name : node.outputs) outputs.push_back(results[name]);
    return outputs;
}

std::vector<Tensor> Call::inputTensors() const {
    std::vector<Tensor> tensors;
    tensors.reserve(inputs.size());
    for (Value* value : inputs) tensors.push_back(value != nullptr ? tape.tensorOf(*value) : Tensor());
    return tensors;
}

uint64_t Call::keyOf(size_t dataInputs) const {
    uint64_t key = 0;
    for (size_t slot = 0; slot < inputs.size(); ++slot) {
        if (inputs[slot] == nullptr) continue;
        const Shape& shape = inputs[slot]->shape;
        const std::string_view sizes(reinterpret_cast<const char*>(shape.data()), shape.size() * sizeof(int64_t));
        key = slot < dataInputs ? hashBytes(sizes, key + uint64_t(inputs[slot]->layout))
                                : tape.tensorOf(*inputs[slot]).hash(key);
    }
    return key;
}

const OperatorTable& operatorTable() {
    static const OperatorTable table = [] {
        OperatorTable all;
        for (const auto add : {addActivations, addArithmetic, addConvolutions, addFakeQuantize, addMovements, addPools,
                               addProducts, addReductions, addResize}) {
            add(all);
        }
        return all;
    }();
    return table;
}

}  // namespace equant::autodiff
