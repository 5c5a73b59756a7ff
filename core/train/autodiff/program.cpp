#include "core/train/autodiff/program.h"

#include "core/train/autodiff/fake_quantize.h"
#include "core/train/autodiff/kernel.h"

#include <algorithm>

namespace equant::autodiff {
namespace {

constexpr Message kNoGradient{"no-gradient", "Training cannot pass through this %1, which has no gradient here.",
                              "Use learned rounding, which works around such nodes, or keep the layers before it in "
                              "float."};

const Operator* operatorFor(const Node& node) {
    const auto found = operatorTable().find(node.op);
    if (found == operatorTable().end() || !(node.domain.empty() || isFakeQuantize(node))) return nullptr;
    return !found->second.accepts || found->second.accepts(node) ? &found->second : nullptr;
}

/// Whether a small change to the inputs leaves the outputs as they are, so that the gradient is rightly zero.
bool isStepFunction(const Node& node) {
    if (node.is("Cast")) return !isFloating(DataType(node.integer("to")));
    return node.is({"Shape", "Size", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "ArgMax", "ArgMin",
                    "NonZero", "IsNaN", "IsInf", "Floor", "Ceil", "Round", "Sign", "NonMaxSuppression"});
}

Names slotsOf(const Node& node) { return node.bodies().empty() ? node.inputs : node.reads(); }

/// For each node, the last of its slots that depends on a parameter.
std::vector<std::optional<size_t>> lastDependentSlots(const Graph& graph, const Names& parameters) {
    std::unordered_set<std::string> dependent(parameters.begin(), parameters.end());
    std::vector<std::optional<size_t>> result;
    for (const Node& node : graph.nodes) {
        auto& last = result.emplace_back();
        const Names slots = slotsOf(node);
        for (size_t slot = 0; slot < slots.size() && !isStepFunction(node); ++slot) {
            if (!slots[slot].empty() && dependent.contains(slots[slot])) last = slot;
        }
        if (last) dependent.insert(node.outputs.begin(), node.outputs.end());
    }
    return result;
}

}  // namespace

bool hasGradient(const Node& node) { return isStepFunction(node) || operatorFor(node) != nullptr; }

std::vector<const Node*> nodesWithoutGradient(const Graph& graph, const Names& parameters) {
    const auto slots = lastDependentSlots(graph, parameters);
    std::vector<const Node*> result;
    for (size_t i = 0; i < slots.size(); ++i) {
        const Operator* native = operatorFor(graph.nodes[i]);
        if (slots[i] && (native == nullptr || *slots[i] >= native->dataInputs)) result.push_back(&graph.nodes[i]);
    }
    return result;
}

Program::Program(Graph graph, Names parameters) : m_graph(std::move(graph)), m_parameters(std::move(parameters)) {
    if (const auto blocking = nodesWithoutGradient(m_graph, m_parameters); !blocking.empty()) {
        throw Error(failure(kNoGradient, blocking[0]->op).at(blocking[0]->name));
    }
    slotOf("");
    for (const std::string& name : m_parameters) slotOf(name);
    for (const ValueInfo& output : m_graph.outputs) slotOf(output.name);
    const auto dependent = lastDependentSlots(m_graph, m_parameters);
    for (size_t i = 0; i < dependent.size(); ++i) {
        const Node& node = m_graph.nodes[i];
        Instruction instruction{dependent[i] || isFakeQuantize(node) ? operatorFor(node) : nullptr,
                                std::make_unique<NodeRunner>(m_graph, node)};
        for (const std::string& name : slotsOf(node)) instruction.inputs.push_back(slotOf(name));
        for (const std::string& name : node.outputs) instruction.outputs.push_back(slotOf(name));
        m_instructions.push_back(std::move(instruction));
    }
}

size_t Program::slotOf(const std::string& tensor) { return m_slots.emplace(tensor, m_slots.size()).first->second; }

Arrays Program::initialValues() const {
    Arrays values;
    for (const std::string& name : m_parameters) values.push_back(m_graph.constants.at(name).toFloats());
    return values;
}

void Run::start(const Feed& feed, const Arrays& values, uint64_t seed, const std::stop_token& stop) {
    const Graph& graph = m_program->m_graph;
    m_tape.clear(stop);
    m_values.assign(m_program->m_slots.size(), nullptr);
    m_next = 0;
    m_seed = seed;
    m_stop = stop;
    for (size_t i = 0; i < values.size(); ++i) {
        m_values[i + 1] = &m_tape.parameter(graph.constants.at(m_program->m_parameters[i]).shape(), values[i].data());
    }
    const auto bind = [&](const std::string& name, const Tensor& tensor) {
        const auto slot = m_program->m_slots.find(name);
        if (slot == m_program->m_slots.end() || m_values[slot->second] != nullptr) return;
        m_values[slot->second] = &m_tape.constant(tensor);
    };
    for (const auto& [name, tensor] : graph.constants) bind(name, tensor);
    for (const ValueInfo& input : graph.inputs) bind(input.name, feed.at(input.name));
}

void Run::advanceTo(size_t end) {
    for (; m_next < end; ++m_next) {
        m_tape.check();
        execute(m_next);
    }
}

void Run::execute(size_t position) {
    const Program::Instruction& instruction = m_program->m_instructions[position];
    const uint64_t seed = m_seed == 0 ? 0 : (m_seed + position) * 0x9E3779B97F4A7C15U | 1U;
    Call call{m_tape, m_program->m_graph.nodes[position], *instruction.runner, m_memos[position], seed};
    for (const size_t slot : instruction.inputs) call.inputs.push_back(m_values[slot]);
    if (instruction.native != nullptr) {
        instruction.native->run(call);
    } else {
        for (const Tensor& output : call.runner.run(call.inputTensors(), m_stop)) call.give(m_tape.constant(output));
    }
    for (size_t i = 0; i < call.outputs.size(); ++i) {
        if (instruction.outputs[i] != 0) m_values[instruction.outputs[i]] = call.outputs[i];
    }
}

void Run::addGradientsTo(Arrays& sums) const {
    for (size_t i = 0; i < sums.size(); ++i) {
        if (const float* gradient = m_values[i + 1]->gradient) addTo(sums[i].data(), gradient, sums[i].size());
    }
}

}  // namespace equant::autodiff
