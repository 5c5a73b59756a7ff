#pragma once

#include "core/graph/graph.h"

#include <utility>

namespace equant {

/// Appends the nodes that stand in for one node. The last of them takes over its name and its outputs.
class NodeWriter {
public:
    using Attributes = std::map<std::string, Attribute>;

    NodeWriter(Graph& graph, const Node& replaced, NameSource& names)
        : m_graph(graph), m_replaced(replaced), m_names(names) {}

    [[nodiscard]] Graph& graph() const { return m_graph; }

    /// Each of these returns the name of the new tensor.
    std::string constant(Tensor value) {
        std::string name = m_names.fresh(m_replaced.name + "/constant");
        m_graph.constants[name] = std::move(value);
        return name;
    }
    std::string integers(std::vector<int64_t> values) { return constant(Tensor::list(std::move(values))); }
    std::string add(const std::string& op, Names inputs, Attributes attributes = {}, std::string domain = {}) {
        const std::string name = m_names.fresh(m_replaced.name + "/" + op);
        m_graph.nodes.push_back(
            {name, op, std::move(inputs), {m_names.fresh(name + "_output")}, std::move(attributes), std::move(domain)});
        return m_graph.nodes.back().output();
    }

    void finish(const std::string& op, Names inputs, Attributes attributes = {}) {
        m_graph.nodes.push_back({m_replaced.name, op, std::move(inputs), m_replaced.outputs, std::move(attributes)});
    }

private:
    Graph& m_graph;
    const Node& m_replaced;
    NameSource& m_names;
};

/// Writes other nodes for a node and returns true, or returns false to keep it.
using Respelling = std::function<bool(const Graph& graph, const Node& node, NodeWriter& writer)>;

/// Offers each node to `respell`, in bodies too. `graph` then holds the nodes that come before it.
inline void respellNodes(Graph& graph, NameSource& names, const Respelling& respell) {
    for (Node& node : std::exchange(graph.nodes, {})) {
        changeBodies(node, [&](Graph& body) { respellNodes(body, names, respell); });
        if (NodeWriter writer(graph, node, names); !respell(graph, node, writer))
            graph.nodes.push_back(std::move(node));
    }
}

}  // namespace equant
