#pragma once

#include <span>
#include <vector>

namespace equant {

/// The signal-to-noise ratio that is left when the estimate may have any strength and offset. The longer one is cut.
double scaleInvariantSnrDb(std::span<const float> reference, std::span<const float> estimate);

/// For Pane::wave, with `peak` at the pane's edge.
std::vector<float> envelopeOf(std::span<const float> values, float peak);

}  // namespace equant
