#pragma once

#include "core/graph/graph.h"
#include "core/quant/quantizer.h"

// What placement and lowering know about activation functions.
namespace equant {

/// For Relu, Clip, and Min with a constant: the values that pass through unchanged in every channel.
std::optional<Range> passRange(const Graph& graph, const Node& node);

/// Whether quantizing alone gives the same codes as quantizing after a clamp to `passed`.
bool clampsAlike(const Quantizer& quantizer, Range passed);

/// The nodes inside a spelled-out activation or normalization: branches that start at one tensor, hold only elementwise
/// operators and reductions, and meet again.
NameSet spelledOutNodes(const Graph& graph);

/// The values that the operator which produces a tensor can give at all.
Range possibleRange(const Graph& graph, const GraphIndex& index, const std::string& tensor);

/// The values beyond which everything that reads a tensor saturates.
Range usefulRange(const Graph& graph, const GraphIndex& index, const std::string& tensor);

}  // namespace equant
