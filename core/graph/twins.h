#pragma once

#include "core/graph/graph.h"

// Weights that a model uses in several places. They can be stored once only while all their readers treat them alike.
namespace equant {

/// Who reads each large constant, by its values.
class Twins {
public:
    struct Readers {
        Tensor value;
        const Node* firstLayer = nullptr;
        size_t count = 0;    ///< without the look-ups
        size_t lookups = 0;  ///< of its rows
    };

    Twins() = default;
    /// It points into the graphs.
    explicit Twins(const Graph& graph) { add(graph); }
    void add(const Graph& graph);

    /// Null for a constant that is small, or that no node reads.
    [[nodiscard]] const Readers* readersOf(const Tensor& value) const;
    /// Whether something else reads the layer's weights too. A table that holds a row for each of its outputs does not
    /// count, since a look-up can undo what is done to the layer.
    [[nodiscard]] bool isTied(const Graph& graph, const Node& layer) const;

private:
    std::unordered_map<uint64_t, std::vector<Readers>> m_readers;
};

NameSet tiedLayers(const Graph& graph);

}  // namespace equant
