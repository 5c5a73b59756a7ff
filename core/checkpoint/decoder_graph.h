#pragma once

#include "core/checkpoint/architecture.h"
#include "core/checkpoint/safetensors.h"
#include "core/graph/graph.h"

namespace equant {

constexpr const char* kTokenTable = "model.embed_tokens.weight";
/// The same, turned, where the last layer shares it.
constexpr const char* kTiedHead = "lm_head.tied_weight";

/// The float graph that onnxruntime-genai runs: one product for queries, keys and values, and ONNX Runtime's fused
/// attention with its cache. Its weights are deferred. Throws if a tensor is missing, has another shape, or is left
/// over.
Graph decoderGraph(const Architecture& model, NamedTensors tensors);

}  // namespace equant
