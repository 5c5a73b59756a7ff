#pragma once

#include "core/data/samples/samples.h"
#include "core/passes/pass_report.h"
#include "core/quant/plan.h"

namespace equant {

/// Shifts each layer's bias, in graph order, so that every output channel has the mean that it has in the float model.
/// Each layer sees the corrected layers before it. With `only`, the other layers keep the shifts that they have.
PassReport correctBias(const Graph& graph, Plan& plan, const Target& target, const Samples& samples,
                       const Context& context, const NameSet* only = nullptr);

}  // namespace equant
