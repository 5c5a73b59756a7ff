#pragma once

#include "core/data/samples/rollout.h"

namespace equant {

/// An input with one axis more than the model's holds a frame for each step.
std::shared_ptr<const Rollout> streamRollout(const Graph& model, std::vector<StateLink> links, bool ofAudio);
/// For a decoder of tokens, with or without an encoder.
std::shared_ptr<const Rollout> decoderRollout(const Graph& model, std::vector<StateLink> links,
                                              const ModelDescription& description);

}  // namespace equant
