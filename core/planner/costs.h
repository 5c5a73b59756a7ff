#pragma once

#include "core/planner/sites.h"
#include "core/speed/profile.h"

namespace equant {

/// Of a model with all sites in one arithmetic, as far as they have it.
using Profiles = std::map<Arithmetic, std::vector<LayerTime>>;

/// Gives forms and conversions their profiled times.
void takeTimes(Sites& sites, const Graph& graph, const Plan& plan, const Profiles& profiles, const Feed& feed);
/// For a target that cannot run here: half for the work at its width, and half for the stored weights. `work` is that
/// of workByNode.
void tabulateTimes(Sites& sites, const std::map<std::string, double>& work, Precision narrow);

}  // namespace equant
