#pragma once

#include "core/data/samples/samples.h"
#include "core/quant/plan.h"

namespace equant {

/// Rounds each filter's weights one after another, and lets the next ones make up for each error: those at the
/// neighbouring taps, whose inputs are alike, and with `meanCounts` all of them, so that the mean output stays.
/// It is error compensation with three numbers for each input channel in place of a matrix. Returns the layers changed.
NameSet balanceRounding(const Graph& graph, Plan& plan, const Samples& samples, bool meanCounts,
                        const Context& context);

}  // namespace equant
