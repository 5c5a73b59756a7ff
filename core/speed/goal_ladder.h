#pragma once

#include "core/search/sensitivity.h"
#include "core/speed/speed_search.h"

namespace equant {

/// Ever more accurate variants, from `start` to one in which nothing is quantized. Each rung takes out the quantizer
/// that adds the most noise for the time that it saves, and chooses the regions anew around it.
std::vector<SpeedVariant> accuracyLadder(const SpeedVariant& start, const Plan& plan, const RegionModel& regions,
                                         const std::vector<Effect>& effects, const Context& context);

}  // namespace equant
