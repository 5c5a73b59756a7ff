#pragma once

#include "core/runtime/session.h"
#include "core/train/autodiff/tape.h"

#include <any>
#include <mutex>

namespace equant::autodiff {

/// Runs one node in ONNX Runtime, on whatever inputs it is given. Safe across threads.
class NodeRunner {
public:
    NodeRunner(const Graph& model, Node node);
    /// `inputs` are in the order of Node::reads, with a null tensor for one that is left out.
    [[nodiscard]] std::vector<Tensor> run(const std::vector<Tensor>& inputs, const std::stop_token& stop = {}) const;
    [[nodiscard]] const Graph& model() const { return m_graph; }

private:
    Graph m_graph;
    mutable std::once_flag m_loaded;
    mutable std::optional<Session> m_session;
};

/// What an operator worked out in an earlier run, and for which inputs.
struct Memo {
    uint64_t key = 0;
    std::any content;
};

/// One execution of a node.
struct Call {
    Tape& tape;
    const Node& node;
    const NodeRunner& runner;
    Memo& memo;
    uint64_t seed;               ///< for operators that draw random numbers
    std::vector<Value*> inputs;  ///< null where one is left out
    std::vector<Value*> outputs;

    [[nodiscard]] Value& input(size_t slot) const { return *inputs.at(slot); }
    [[nodiscard]] Value* optional(size_t slot) const { return slot < inputs.size() ? inputs[slot] : nullptr; }
    void give(Value& output) { outputs.push_back(&output); }
    /// The inputs as tensors, for ONNX Runtime.
    [[nodiscard]] std::vector<Tensor> inputTensors() const;

    /// `make()`, or its earlier result while the first `dataInputs` inputs keep their shapes and layouts, and the
    /// others their content.
    template <class Make>
    const auto& remembered(size_t dataInputs, const Make& make) {
        using Content = std::invoke_result_t<Make>;
        const uint64_t key = keyOf(dataInputs);
        if (!memo.content.has_value() || memo.key != key) memo = {key, make()};
        return *std::any_cast<Content>(&memo.content);
    }

    [[nodiscard]] uint64_t keyOf(size_t dataInputs) const;
};

constexpr size_t kEveryInput = 1 << 16;

struct Operator {
    std::function<void(Call&)> run;
    size_t dataInputs = 1;                          ///< how many inputs, from the first on, can get a gradient
    std::function<bool(const Node&)> accepts = {};  ///< for operators that have forms without a gradient
};

using OperatorTable = std::map<std::string, Operator>;

/// Every operator that has a gradient.
const OperatorTable& operatorTable();

void addActivations(OperatorTable& table);
void addArithmetic(OperatorTable& table);
void addConvolutions(OperatorTable& table);
void addFakeQuantize(OperatorTable& table);
void addMovements(OperatorTable& table);
void addPools(OperatorTable& table);
void addProducts(OperatorTable& table);
void addReductions(OperatorTable& table);
void addResize(OperatorTable& table);

}  // namespace equant::autodiff
