#pragma once

#include "core/graph/graph.h"

// The building blocks of transformers, as one operator or spelled out.
namespace equant {

/// Softmax(Q·Kᵀ, scaled and masked)·V in standard operators. The pointers lead into the graph.
struct Attention {
    const Node* scores;
    const Node* softmax;
    const Node* mix;
};

std::vector<Attention> findAttention(const Graph& graph, const GraphIndex& index);

/// How many of "LayerNorm", "RMSNorm", "GELU" and "attention" the graph holds, without its bodies.
std::map<std::string, size_t> countPatterns(const Graph& graph);

}  // namespace equant
