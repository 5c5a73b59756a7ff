#pragma once

#include "core/calibrate/statistics.h"
#include "core/passes/pass_report.h"

namespace equant {

/// Moves the offset of a pair's channels out of the first layer's bias and into the next layer's, which narrows the
/// tensor between them. With no activation between, each channel is centred, exactly. Across a Relu, only the part by
/// which a channel always stays above zero moves.
PassReport absorbBias(Graph& graph, Statistics& statistics, const Samples& samples, const Context& context);

}  // namespace equant
