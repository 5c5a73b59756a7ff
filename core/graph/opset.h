#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Of ONNX Runtime's own operators.
constexpr const char* kRuntimeDomain = "com.microsoft";

/// Passes are written against this opset and later ones. It is also the first with per-channel quantizers.
constexpr int64_t kWorkingOpset = 13;
/// The newest that the linked ONNX Runtime runs.
constexpr int64_t kNewestOpset = 25;
constexpr int64_t kNewestIrVersion = 13;

/// Fills `graph.values` with the types and shapes that ONNX can infer. What it cannot infer stays unknown.
void inferShapes(Graph& graph);

/// The oldest version of the file format that has this opset.
int64_t irVersionFor(int64_t opset);

/// Converts to another version of the standard operators, keeping the names of nodes and tensors.
void convertOpset(Graph& graph, int64_t version);

}  // namespace equant
