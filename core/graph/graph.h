#pragma once

#include "core/graph/tensor.h"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <variant>

namespace equant {

struct Graph;
using Names = std::vector<std::string>;
using NameSet = std::set<std::string>;

/// A serialized piece of ONNX that we do not interpret, and write back as it came.
struct Opaque {
    std::string bytes;
};

using Attribute = std::variant<int64_t, float, std::string, std::vector<int64_t>, std::vector<float>, Names, Tensor,
                               std::shared_ptr<const Graph>, Opaque>;

struct Node {
    std::string name;  ///< unique in the model, bodies included; plans, recipes and reports refer to it
    std::string op;
    Names inputs;  ///< "" marks an optional input that was left out
    Names outputs;
    std::map<std::string, Attribute> attributes;
    std::string domain;
    Opaque rest;

    /// Whether this is one of the named operators of the standard domain.
    [[nodiscard]] bool is(std::initializer_list<std::string_view> ops) const;
    [[nodiscard]] bool is(std::string_view type) const { return domain.empty() && op == type; }
    [[nodiscard]] const std::string& input(size_t slot) const;
    [[nodiscard]] const std::string& output() const { return outputs.at(0); }

    template <class T>
    [[nodiscard]] T attribute(const std::string& key, const T& fallback = {}) const {
        const auto found = attributes.find(key);
        const T* value = found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
        return value != nullptr ? *value : fallback;
    }
    [[nodiscard]] int64_t integer(const std::string& key, int64_t fallback = 0) const {
        return attribute(key, fallback);
    }

    [[nodiscard]] std::vector<std::shared_ptr<const Graph>> bodies() const;
    /// The inputs, and what the bodies read from outside themselves.
    [[nodiscard]] Names reads() const;
};

constexpr int64_t kUnknownSize = -1;

struct ValueInfo {
    std::string name;
    DataType type = DataType::Undefined;
    std::optional<Shape> shape;  ///< absent when even the rank is unknown
    Names axisNames;             ///< of dynamic axes; may be shorter than the shape
    bool isTensor = true;        ///< false for sequences, maps and optionals
    Opaque declaration;          ///< as the model declared an input or output
    bool isOptional = false;     ///< an input of Optional type; `type` and `shape` are those of the tensor inside
    Tensor fallback;             ///< what an input is when it is not fed; null if it has no default

    [[nodiscard]] bool mustBeFed() const { return !isOptional && fallback.isNull(); }
    [[nodiscard]] bool isStatic() const;
    [[nodiscard]] std::string shapeText() const;
};

/// A model's graph, or the body of a control-flow node. Copies share their weights.
struct Graph {
    std::vector<Node> nodes;  ///< in an order in which they can run
    std::vector<ValueInfo> inputs;
    std::vector<ValueInfo> outputs;
    std::map<std::string, Tensor> constants;
    std::map<std::string, ValueInfo> values;  ///< what is known of the tensors that nodes produce
    Opaque rest;

    // The remaining members describe the whole model, and are empty in a body.
    std::map<std::string, int64_t> opsets;
    int64_t irVersion = 0;
    std::map<std::string, std::string> metadata;
    Opaque envelope;
    Path file;

    [[nodiscard]] int64_t opset() const;
    [[nodiscard]] const Tensor* constant(const std::string& name) const;
    [[nodiscard]] std::optional<float> scalar(const std::string& name) const;
    [[nodiscard]] ValueInfo info(const std::string& tensor) const;
    [[nodiscard]] std::optional<int> rankOf(const std::string& tensor) const;
    [[nodiscard]] bool isInput(const std::string& tensor) const;
    [[nodiscard]] bool isOutput(const std::string& tensor) const;
    [[nodiscard]] Names inputNames() const;
    [[nodiscard]] Names outputNames() const;

    [[nodiscard]] const Node* findNode(const std::string& name) const;
    /// Throws an error with a suggestion if there is no such node.
    [[nodiscard]] const Node& node(const std::string& name) const;
    [[nodiscard]] Node& node(const std::string& name);

    /// Restores a runnable order, moving as little as it can. Throws on a cycle.
    void sort();
    /// Drops the nodes and constants that no output needs.
    void prune();
    /// The nodes that compute `wanted`, cut off at the tensors in `given`, which become inputs where they are needed.
    [[nodiscard]] Graph extract(const Names& wanted, const std::vector<ValueInfo>& given = {}) const;
    /// A graph with this model's opsets and no content.
    [[nodiscard]] Graph emptyCopy() const;
};

/// Calls `change` on a copy of each of the node's bodies, which then takes its place.
void changeBodies(Node& node, const std::function<void(Graph&)>& change);
/// Whether any node of the graph or of its bodies satisfies `test`.
bool anyNode(const Graph& graph, const std::function<bool(const Node&)>& test);

/// Who makes and who reads each tensor. It points into the graph, so adding or removing a node outdates it.
class GraphIndex {
public:
    explicit GraphIndex(const Graph& graph);

    [[nodiscard]] const Node* producer(const std::string& tensor) const;
    [[nodiscard]] const std::vector<const Node*>& consumers(const std::string& tensor) const;
    /// The only reader of a tensor that is no graph output, or null.
    [[nodiscard]] const Node* soleConsumer(const std::string& tensor) const;
    [[nodiscard]] const Node& node(const std::string& name) const { return *m_nodes.at(name); }

private:
    std::unordered_map<std::string, const Node*> m_nodes;
    std::unordered_map<std::string, const Node*> m_producers;
    std::unordered_map<std::string, std::vector<const Node*>> m_consumers;
    std::unordered_set<std::string> m_outputs;
};

/// Hands out names that no node or tensor of a model has yet.
class NameSource {
public:
    explicit NameSource(const Graph& graph);
    std::string fresh(const std::string& wish);

private:
    void collect(const Graph& graph);
    std::unordered_set<std::string> m_taken;
};

}  // namespace equant
