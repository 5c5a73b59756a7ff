#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Some operators changed their meaning, or were dropped, between the graph's opset and `version`, and ONNX's converter
/// lets them pass as they are. This rewrites them, still in the graph's opset, into nodes that it converts rightly.
void respellChangedOperators(Graph& graph, int64_t version);

/// Marks a Resize of opset 10 that must round its source positions up.
inline constexpr const char* kResizeRoundsUp = "equant:ceil";

}  // namespace equant
