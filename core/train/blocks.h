#pragma once

#include "core/quant/plan.h"

namespace equant {

/// Neighbouring nodes that are reconstructed together. A gradient can pass all of them.
struct Block {
    struct Member {
        const Node* layer;
        Names before;  ///< the tensors that are alive just before it
    };

    std::vector<Member> layers;
    Names outputs;  ///< the float tensors that depend on its layers, and are read after it
};

/// Cuts the quantized layers of a graph into blocks of at most `mostLayers`, where the fewest tensors cross, so that a
/// residual branch stays whole. A node without a gradient ends a block, and belongs to none.
std::vector<Block> cutIntoBlocks(const Graph& graph, const Plan& plan, size_t mostLayers);

}  // namespace equant
