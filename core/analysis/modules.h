#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

namespace equant {

constexpr Message kBlockTitle{"module-block", "Block"};
constexpr Message kAttentionTitle{"module-attention", "Attention"};
constexpr Message kNormalizationTitle{"module-normalization", "Normalization"};
constexpr Message kActivationTitle{"module-activation", "Activation"};
constexpr Message kShapesTitle{"module-shapes", "Shapes and masks"};

/// Two or more nodes that belong together.
struct Module {
    std::string path;  ///< unique, and no node's name
    std::string name;  ///< from the nodes' names; for a module that was found by its structure, a number or nothing
    std::string_view kind;  ///< for those, one of the titles above
    size_t parent = 0;
    std::vector<size_t> children;
    std::vector<size_t> nodes;  ///< positions in the graph, with those of the children
};

/// A graph's modules, from the paths in its nodes' names, or else from structure that repeats.
class ModuleTree {
public:
    explicit ModuleTree(const Graph& graph);

    /// The first is the whole graph. Each comes after its parent.
    [[nodiscard]] const std::vector<Module>& modules() const { return m_modules; }
    /// The paths of the modules around a node, the outermost first.
    [[nodiscard]] Names pathsAround(size_t node) const;
    /// The modules to show unfolded at first: all in a small graph, and otherwise those that hold most of the rest.
    [[nodiscard]] NameSet usuallyOpen() const;

    /// A node, or the nodes of a folded module.
    struct Part {
        const Module* module = nullptr;
        std::vector<size_t> nodes;
    };
    /// In an order in which they can run. A module that others run in the middle of comes as several parts.
    [[nodiscard]] std::vector<Part> partsOf(const Graph& graph, const NameSet& open) const;

private:
    std::vector<Module> m_modules;
    std::vector<size_t> m_homes;  ///< each node's innermost module
};

/// For each node, the positions of those that it reads from.
std::vector<std::vector<size_t>> sourcesOfNodes(const Graph& graph);

}  // namespace equant
