#pragma once

#include "core/graph/graph.h"

#include <array>

// A branch of an If as a model of its own, and the way back.
namespace equant {

inline constexpr std::array kBranchAttributes{"then_branch", "else_branch"};

/// Whether a node of this name is in the graph or in one of its bodies.
bool holdsNode(const Graph& graph, const std::string& name);

/// The weighted layers of a graph and of its bodies.
size_t countLayers(const Graph& graph);

/// Gives inner tensors, constants and nodes other names, in bodies too.
Graph renamedGraph(Graph graph, const std::map<std::string, std::string>& renaming);

/// The branch's inputs are the tensors that it reads from `outer`, and it gets its own copy of the constants there.
Graph branchAsModel(const Graph& outer, const Node& node, const std::string& attribute);

/// Puts `model`, which came from branchAsModel and has the opset of the node's graph, in the branch's place. Names that
/// it has gained since are replaced by ones from `names`.
void replaceBranch(Node& node, const std::string& attribute, const Graph& model, NameSource& names);

}  // namespace equant
