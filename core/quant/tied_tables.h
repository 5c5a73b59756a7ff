#pragma once

#include "core/graph/graph.h"

namespace equant {

/// A layer whose weights are an embedding table's, as in the output layer of many language models.
struct TableTie {
    const Node* layer = nullptr;
    /// By which each column of the table is the layer's weights for that input. Smoothing makes them other than 1.
    std::vector<float> factors;
};

std::optional<TableTie> tieOf(const Graph& graph, const Tensor& table);

}  // namespace equant
