#pragma once

#include "core/passes/pass_report.h"

namespace equant {

/// Duplicates a pair's outlier channels and halves the weights that stand out, in the first layer or in the second. At
/// most `share` of a pair's channels are added, and at least one. The float result stays, and no layer is added.
PassReport splitChannels(Graph& graph, double share = 0.05);

}  // namespace equant
