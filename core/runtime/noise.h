#pragma once

#include "core/graph/graph.h"

struct OrtCustomOpDomain;

// Two models can be compared only if their random operators draw the same numbers. A seed attribute does not give that,
// since ONNX Runtime's generators go on from run to run.
namespace equant {

/// The entry of a feed that decides the noise: one int64. A feed without it gets the noise of the seed 0.
inline constexpr const char* kNoiseSeed = "equant/noise_seed";
inline constexpr const char* kNoiseDomain = "equant.noise";

bool drawsNoise(const Graph& graph);
/// Makes each random operator a function of the seed and of its output's name.
void makeNoiseRepeatable(Graph& graph);
/// The operator behind that, for Session to register.
OrtCustomOpDomain* noiseOperators();

}  // namespace equant
