#pragma once

#include "core/base/context.h"
#include "core/graph/layer.h"

namespace equant {

/// What a layer reads for one stack of samples: in the float model, and in the quantized one.
struct InputPair {
    Tensor exact;
    Tensor quantized;
};

struct LayerInputs {
    size_t stacks = 0;
    std::function<InputPair(size_t stack)> load;
};

/// The least-squares problem of one group of a layer: from the quantized inputs X, find weights W + E that give the
/// float model's results. The error of an output, up to a constant, is |Lᵀ e - z|².
struct GroupMoments {
    /// Input columns, by rising variance. Everything below is in this order.
    std::vector<uint32_t> order;
    /// L, the Cholesky factor of the damped XᵀX, and below it one row z for each output. Empty if it has no factor.
    std::vector<float> factor;
    std::vector<float> inputMeans;  ///< zeros, unless the inputs were centred
    std::vector<float> errorMeans;  ///< for each output: what W misses on average, because of the inputs alone
};

/// The number of weights that each output has.
inline size_t depthOf(const Layer& layer) { return layer.inputs() / layer.groups * layer.kernel; }

/// The position in the weight tensor of an output's weight for a column of its group's patches.
size_t weightIndex(const Layer& layer, size_t output, size_t column);

/// Gathers patches of a Conv, Gemm or MatMul. With `centres`, their mean is left to the bias.
std::vector<GroupMoments> measureMoments(const Graph& graph, const Node& node, const LayerInputs& inputs, bool centres,
                                         const Context& context);

}  // namespace equant
