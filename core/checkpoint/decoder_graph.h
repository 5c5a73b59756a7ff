#pragma once

#include "core/base/context.h"
#include "core/checkpoint/architecture.h"
#include "core/checkpoint/safetensors.h"
#include "core/graph/graph.h"

namespace equant {

/// The float graph that onnxruntime-genai runs: one product for queries, keys and values, and ONNX Runtime's fused
/// attention with its cache. Throws if a tensor is missing, has another shape, or is left over.
Graph decoderGraph(const Architecture& model, NamedTensors tensors, const Context& context);

}  // namespace equant
