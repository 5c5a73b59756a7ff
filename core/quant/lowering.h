#pragma once

#include "core/quant/plan.h"
#include "core/runtime/session.h"

namespace equant {

/// The QDQ graph of a calibrated plan, with integer weights. It also serves a piece of the planned graph, cut out with
/// Graph::extract. Inputs, outputs and nodes keep their names. A tensor in NodePlan::outputs lends its name to the
/// result of its DequantizeLinear, so it can be tapped without breaking a fusion; the tensors inside a kernel are gone.
Graph lower(const Graph& graph, const Plan& plan, const Target& target);

}  // namespace equant
