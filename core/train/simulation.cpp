#include "core/train/simulation.h"

#include "core/graph/layer.h"

#include <algorithm>

namespace equant {
namespace {

/// Shifts each layer's bias as lowering does, and says where the result is.
std::map<std::string, std::string> applyBiasShifts(Graph& graph, const Plan& plan, NameSource& names) {
    std::map<std::string, std::string> biases;
    for (const auto& [name, planned] : plan.nodes) {
        const Node* node = graph.findNode(name);
        if (node == nullptr || !planned.active || !acceptsBiasShift(*node, planned)) continue;
        std::vector<float> shift = planned.biasShift;
        shift.resize(Layer::of(graph, *node).value().outputs());
        shiftBias(graph, name, shift, names);
        const Node& layer = graph.node(name);
        const Node* add = layer.is("MatMul") ? GraphIndex(graph).soleConsumer(layer.output()) : nullptr;
        biases[name] = add != nullptr ? add->input(constantOperand(graph, *add).value()) : layer.input(2);
    }
    return biases;
}

class Inserter {
public:
    Inserter(const Graph& graph, const Plan& plan,
             std::function<autodiff::FakeQuantize(const std::string&)> settingsFor)
        : m_result{graph}, m_plan(plan), m_settingsFor(std::move(settingsFor)), m_names(graph) {}

    Simulation run() {
        m_result.biases = applyBiasShifts(m_result.graph, m_plan, m_names);
        const Graph source = m_result.graph;
        const GraphIndex index(source);
        m_result.graph.nodes.clear();
        for (const Node& node : source.nodes) emit(node, planOf(node, index));
        return std::move(m_result);
    }

private:
    [[nodiscard]] const NodePlan* planOf(const Node& node, const GraphIndex& index) const {
        const NodePlan* planned = m_plan.active(node.name);
        if (planned == nullptr || planned->role != Role::Passive || m_written.contains(node.input(0))) return planned;
        const bool sharesWithLayer = std::ranges::any_of(index.consumers(node.input(0)), [&](const Node* reader) {
            const NodePlan* other = m_plan.active(reader->name);
            return other != nullptr && other->role == Role::Weighted;
        });
        return sharesWithLayer ? planned : nullptr;
    }

    void emit(Node node, const NodePlan* planned) {
        if (planned != nullptr) {
            for (const size_t slot : planned->inputs) node.inputs[slot] = quantizedCopy(node.inputs[slot]);
            for (const std::string& tensor : planned->outputs) {
                if (isQuantized(tensor)) m_written.insert(tensor);
            }
        }
        const Names outputs = node.outputs;
        for (std::string& name : node.outputs) {
            if (m_written.contains(name)) name = m_names.fresh(fmt::format("{}/float", name));
        }
        m_result.graph.nodes.push_back(node);
        for (size_t i = 0; i < outputs.size(); ++i) {
            if (outputs[i] != node.outputs[i]) insert(outputs[i], node.outputs[i], outputs[i]);
        }
    }

    [[nodiscard]] bool isQuantized(const std::string& tensor) const {
        const ScaleGroup* group = m_plan.group(tensor);
        return group != nullptr && group->scheme.precision != Precision::Float;
    }

    std::string quantizedCopy(const std::string& tensor) {
        if (m_written.contains(tensor) || !isQuantized(tensor)) return tensor;
        if (!m_copies.contains(tensor)) insert(tensor, tensor, m_copies[tensor] = m_names.fresh(tensor + "/quantized"));
        return m_copies[tensor];
    }

    void insert(const std::string& tensor, const std::string& input, const std::string& output) {
        const std::string& id = m_plan.groupIds.at(tensor);
        std::string& range = m_result.ranges[id];
        if (range.empty()) {
            range = m_names.fresh(id + "/range");
            const Range bounds = m_plan.groups.at(id).range.withZero();
            m_result.graph.constants[range] = Tensor::list<float>({bounds.min, bounds.max});
        }
        m_result.sites.push_back({m_result.graph.nodes.size(), input, id});
        m_result.graph.nodes.push_back(m_settingsFor(id).node(input, range, output));
    }

    Simulation m_result;
    const Plan& m_plan;
    std::function<autodiff::FakeQuantize(const std::string&)> m_settingsFor;
    NameSource m_names;
    NameSet m_written;  ///< quantized by their producers, for every reader
    std::map<std::string, std::string> m_copies;
};

}  // namespace

bool acceptsBiasShift(const Node& node, const NodePlan& planned) {
    return !planned.biasShift.empty() || (planned.weights && !node.is("MatMul"));
}

Simulation simulate(const Graph& graph, const Plan& plan,
                    const std::function<autodiff::FakeQuantize(const std::string&)>& settingsFor) {
    return Inserter(graph, plan, settingsFor).run();
}

}  // namespace equant
