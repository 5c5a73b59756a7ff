#pragma once

#include "core/calibrate/statistics.h"
#include "core/passes/pass_report.h"
#include "core/quant/plan.h"

namespace equant {

/// Narrows each weight scale to the one with the least squared error. A weight's error counts by the energy of the
/// input channel that it multiplies, where `statistics` knows it.
PassReport clipWeights(const Graph& graph, Plan& plan, const Statistics& statistics, const Context& context);

}  // namespace equant
