#pragma once

#include "core/calibrate/calibration.h"
#include "core/search/trade_off.h"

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

    /// Replaces the widenings `from` by `to`, both made on `narrow`, and keeps what else has changed in `plan`.
    void exchange(Plan& plan, const Plan& narrow, const std::vector<Widening>& from,
                  const std::vector<Widening>& to) const;
};

}  // namespace equant
