#pragma once

#include "core/calibrate/statistics.h"
#include "core/quant/plan.h"

namespace equant {

enum class WeightSearch {
    Nearby,    ///< a few scales within 2% of min-max, which differ mainly in how the rounding errors fall
    Clipping,  ///< also much narrower ones
};

/// Gives each layer the weight scales with the least expected error in its output, going by the mean and the variance
/// of each input channel. Where bias correction follows, the mean error does not count. Returns the layers changed.
NameSet chooseWeightScales(const Graph& graph, Plan& plan, const Statistics& statistics, WeightSearch search,
                           bool meanCounts, const Context& context);

}  // namespace equant
