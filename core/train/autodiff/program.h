#pragma once

#include "core/base/diagnostic.h"
#include "core/train/autodiff/operators.h"

namespace equant::autodiff {

/// One array for each parameter of a program: its values, or their gradients.
using Arrays = std::vector<std::vector<float>>;

/// Whether a gradient can pass through this node to all of its data inputs.
bool hasGradient(const Node& node);

/// The nodes that lie between a parameter and an output, and have no gradient.
std::vector<const Node*> nodesWithoutGradient(const Graph& graph, const Names& parameters);

/// A graph that is ready to run forward and backward. Nodes that depend on no parameter run in ONNX Runtime.
class Program {
public:
    /// `parameters` are float constants of the graph. Throws an error that names the first node without a gradient.
    Program(Graph graph, Names parameters);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() = default;

    [[nodiscard]] const Graph& graph() const { return m_graph; }
    [[nodiscard]] const Names& parameters() const { return m_parameters; }
    /// The parameters' values in the graph.
    [[nodiscard]] Arrays initialValues() const;

private:
    friend class Run;
    struct Instruction {
        const Operator* native;  ///< null if ONNX Runtime runs it
        std::unique_ptr<NodeRunner> runner;
        std::vector<size_t> inputs;
        std::vector<size_t> outputs;
    };

    size_t slotOf(const std::string& tensor);

    Graph m_graph;
    Names m_parameters;
    std::unordered_map<std::string, size_t> m_slots;  ///< slot 0 stands for a tensor that is left out
    std::vector<Instruction> m_instructions;
};

/// Runs a program on one thread. Using it again reuses its memory.
class Run {
public:
    explicit Run(const Program& program) : m_program(&program), m_memos(program.m_instructions.size()) {}

    /// `values` must stay in place until the run is over. A `seed` of 0 turns off all that is random.
    void start(const Feed& feed, const Arrays& values, uint64_t seed = 0, const std::stop_token& stop = {});
    /// Runs the nodes that come before position `end`, and have not run yet.
    void advanceTo(size_t end);
    void finish() { advanceTo(m_memos.size()); }

    /// A tensor that has been computed, in whatever layout it has.
    [[nodiscard]] Value& value(const std::string& tensor) const { return *m_values[m_program->m_slots.at(tensor)]; }
    [[nodiscard]] Tensor tensor(const std::string& name) { return m_tape.tensorOf(value(name)); }
    [[nodiscard]] Tape& tape() { return m_tape; }

    /// After Tape::backward, adds the parameters' gradients to `sums`.
    void addGradientsTo(Arrays& sums) const;

private:
    void execute(size_t position);

    const Program* m_program;
    Tape m_tape;
    std::vector<Memo> m_memos;
    std::vector<Value*> m_values;
    size_t m_next = 0;
    uint64_t m_seed = 0;
    std::stop_token m_stop;
};

}  // namespace equant::autodiff
