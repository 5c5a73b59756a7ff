#pragma once

#include "core/calibrate/statistics.h"
#include "core/passes/options.h"
#include "core/passes/pass_report.h"
#include "core/quant/placement.h"

namespace equant {

struct SmoothingSetting {
    const Target& target;
    PlacementOptions placement;
    const Samples& samples;
    const Statistics& statistics;
};

/// SmoothQuant, with a shift: centres and rescales each channel that a transformer's layers read, and undoes that in
/// their weights and biases. It also rescales the rows of attention. The float result stays the same. In any other
/// model, it treats only the first layers.
PassReport smoothActivations(Graph& graph, const SmoothOptions& options, const SmoothingSetting& setting,
                             const Context& context);

/// Multiplies the weights of layers that read one tensor by a scale for each channel, and divides the tensor by it.
void rescaleInputs(Graph& graph, const Names& layers, std::vector<float> scales);

}  // namespace equant
