#pragma once

#include "core/calibrate/calibration.h"

namespace equant {

/// The next integer precision above `precision` that a rule allows; failing that, Float.
Precision nextWider(const TensorRule& rule, Precision precision);

/// Applies widenings to a plan. It needs no samples, so the same widenings always give the same model.
struct Widener {
    const Graph& graph;
    const Target& target;
    const Statistics& statistics;
    PlacementOptions placement;

    /// A tensor in float takes the nodes that read it along.
    [[nodiscard]] Plan widened(Plan plan, const std::vector<Widening>& widenings) const;
};

}  // namespace equant
