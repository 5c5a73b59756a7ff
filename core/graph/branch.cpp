#include "core/graph/branch.h"

#include "core/graph/layer.h"

namespace equant {
namespace {

using Body = std::shared_ptr<const Graph>;
using Renaming = std::map<std::string, std::string>;

void addDefinedNames(const Graph& graph, NameSet& names) {
    for (const auto& [name, value] : graph.constants) names.insert(name);
    for (const Node& node : graph.nodes) {
        names.insert(node.name);
        names.insert(node.outputs.begin(), node.outputs.end());
        for (const Body& body : node.bodies()) addDefinedNames(*body, names);
    }
    names.erase("");
}

}  // namespace

Graph renamedGraph(Graph graph, const Renaming& renaming) {
    const auto rename = [&](std::string& name) {
        if (const auto found = renaming.find(name); found != renaming.end()) name = found->second;
    };
    std::map<std::string, Tensor> constants;
    for (const auto& [name, value] : graph.constants)
        constants[renaming.contains(name) ? renaming.at(name) : name] = value;
    graph.constants = std::move(constants);
    graph.values.clear();
    for (Node& node : graph.nodes) {
        rename(node.name);
        std::ranges::for_each(node.inputs, rename);
        std::ranges::for_each(node.outputs, rename);
        changeBodies(node, [&](Graph& body) { body = renamedGraph(std::move(body), renaming); });
    }
    return graph;
}

bool holdsNode(const Graph& graph, const std::string& name) {
    return anyNode(graph, [&](const Node& node) { return node.name == name; });
}

size_t countLayers(const Graph& graph) {
    size_t count = 0;
    for (const Node& node : graph.nodes) {
        // An Einsum of two computed tensors holds no weights.
        const auto isStored = [&](size_t slot) {
            return !node.is("Einsum") || graph.constant(node.input(slot)) != nullptr;
        };
        count += isWeightedOp(node) || std::ranges::any_of(weightSlotsOf(node), isStored) ? 1 : 0;
        for (const Body& body : node.bodies()) count += countLayers(*body);
    }
    return count;
}

Graph branchAsModel(const Graph& outer, const Node& node, const std::string& attribute) {
    const Body body = node.attribute<Body>(attribute);
    Graph model = outer.emptyCopy();
    model.nodes = body->nodes;
    model.constants = body->constants;
    model.outputs = body->outputs;
    const Node alone{.attributes = {{attribute, body}}};
    for (const std::string& name : alone.reads()) {
        if (const Tensor* constant = outer.constant(name)) {
            model.constants[name] = *constant;
        } else if (!model.isInput(name)) {
            model.inputs.push_back(outer.info(name));
            model.inputs.back().fallback = {};
        }
    }
    model.sort();
    return model;
}

void replaceBranch(Node& node, const std::string& attribute, const Graph& model, NameSource& names) {
    Graph body = *node.attribute<Body>(attribute);
    NameSet own;
    addDefinedNames(body, own);
    NameSet defined;
    addDefinedNames(model, defined);
    Renaming renaming;
    for (const std::string& name : defined) {
        if (!own.contains(name)) renaming[name] = names.fresh(name);
    }
    body.nodes = model.nodes;
    body.constants = model.constants;
    node.attributes[attribute] = std::make_shared<const Graph>(renamedGraph(std::move(body), renaming));
}

}  // namespace equant
