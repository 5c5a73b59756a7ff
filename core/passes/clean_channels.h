#pragma once

#include "core/calibrate/statistics.h"
#include "core/passes/pass_report.h"

namespace equant {

/// Shrinks the weights of dead and constant channels to the range of the live ones, since they would otherwise set a
/// layer's scale. A constant input's lost contribution moves into the bias. On the samples, the float result stays.
PassReport cleanChannels(Graph& graph, Statistics& statistics, const Samples& samples, const Context& context);

}  // namespace equant
