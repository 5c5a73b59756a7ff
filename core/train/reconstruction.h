#pragma once

#include "core/train/blocks.h"
#include "core/train/front.h"
#include "core/train/training.h"

namespace equant {

/// Gradient descent that brings a block's outputs close to the float model's, on inputs from the quantized one.
class Reconstruction {
public:
    struct Effort {
        size_t iterations = 0;
        size_t stacksInBatch = 1;
        size_t fittedStacks = 0;  ///< the stacks from here on only judge; if there are none, all do
        float dropRate = 0;
        NameSet fixedGroups;
        uint64_t seed = 0;
    };

    /// `exact` holds the block's outputs, and `quantized` what it reads.
    Reconstruction(const Block& block, const Front& exact, const Front& quantized, Effort effort, Context context);

    /// The block's relative squared error under a plan, on the stacks that judge.
    [[nodiscard]] double errorOf(const Plan& plan) const;
    /// Learns the rounding of the block's layers, their scales and biases, and the ranges between them.
    void learn(Plan& plan, const TrainingCallback& onPoint) const;

private:
    [[nodiscard]] Chunk chunkOf(size_t stack, size_t among) const;

    const Block& m_block;
    const Front& m_exact;
    const Front& m_quantized;
    Effort m_effort;
    Context m_context;
    Graph m_piece;
    std::vector<double> m_weights;  ///< for each output, so that all count alike
};

}  // namespace equant
