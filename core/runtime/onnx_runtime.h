#pragma once

#include "core/graph/graph.h"

// What only ONNX Runtime can tell.
namespace equant {

/// Writes the model as ONNX Runtime fuses it, in a form that does not depend on this CPU.
void saveFused(const Path& file, const Path& fused);

/// The nodes that ONNX Runtime really executes for a model, after its fusions.
std::vector<Node> fusedNodes(const Path& file);

std::string runtimeVersion();

}  // namespace equant
