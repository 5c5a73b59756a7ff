#pragma once

#include "core/quant/plan.h"

namespace equant {

/// A model that any tool has quantized, in our own terms.
struct FoldedModel {
    Graph graph;  ///< of float operators, with the weights that the codes stand for
    Plan plan;    ///< where its quantizers were
};

/// Whether the graph, without its bodies, holds quantizers or integer operators.
bool holdsQuantizers(const Graph& graph);
/// Takes QDQ, QOperator and dynamic forms. What it does not know stays as it is.
FoldedModel foldQuantizers(Graph graph);

/// Puts the activations' quantizers back, as arithmetic that runs in any opset. Each tensor keeps its name and its
/// value before rounding.
Graph withQuantizers(Graph graph, const Plan& plan);
/// The name that a tensor's rounded value has there; its own, unless all its readers get it rounded.
std::string asWritten(const Plan& plan, const std::string& tensor);

}  // namespace equant
