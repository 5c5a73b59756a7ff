#pragma once

#include "core/data/samples/samples.h"

namespace equant {

/// Opens any supported form of data for the inputs of `model`. It runs the encoder that a decoder needs, and knows the
/// steps of a model with state.
Samples openSamples(const DataSpec& data, const Graph& model, const Feeding& feeding = {});

}  // namespace equant
