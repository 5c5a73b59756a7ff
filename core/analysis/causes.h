#pragma once

#include "core/calibrate/statistics.h"
#include "core/quant/plan.h"

// Why a quantizer does harm, as far as the tensor's statistics and the weights tell.
namespace equant {

constexpr Message kCauseClipping{"cause-clipping",
                                 "Its range cuts off %1% of the values, which reach %2 where it ends at %3."};
constexpr Message kCauseWideRange{"cause-wide-range",
                                  "Its range is %1 times as wide as the values, so most of its steps go unused."};
constexpr Message kCauseOutlierChannel{"cause-outlier-channel",
                                       "Channel %1 is %2 times as large as the typical one, and takes up the range."};
constexpr Message kCauseUnlikeInputs{
    "cause-unlike-inputs",
    "A Concat joins inputs of unlike size under one scale: one is %1 times as large as another."};
constexpr Message kCauseRareValues{"cause-rare-values",
                                   "A few values are %1 times as large as the typical one, and take up the range."};
constexpr Message kCauseSensitive{"cause-sensitive",
                                  "Its range suits it, but the output depends on finer steps than %1 bits give."};
constexpr Message kCauseCoarseWeights{
    "cause-coarse-weights",
    "Its weights' grid is coarse: in its weaker filters, a weight is only about %1 steps from zero."};
constexpr Message kCauseOtherWeights{
    "cause-other-weights", "Its weights or its bias differ from the float model's by more than rounding explains."};
constexpr Message kCauseDynamicRange{"cause-dynamic-range",
                                     "One range, taken at run time, is too coarse for its input."};
constexpr Message kCauseHiddenLayers{"cause-hidden-layers",
                                     "The rounding of its table, or inside its branches, reaches the output."};

/// For a tensor that has a quantizer. `snrDb` gets what that quantizer leaves of the tensor itself.
Diagnostic causeInTensor(const Graph& graph, const Plan& plan, const Statistics& statistics, const std::string& tensor,
                         double* snrDb = nullptr);
/// With `measuredDb`, the layer's SNR with only its weights rounded, it also notices wrong weights.
Diagnostic causeInWeights(const Graph& graph, const Plan& plan, const std::string& node,
                          std::optional<double> measuredDb = {});

/// The largest percentage of values that a quantizer at the layer's input or result cuts off; none without statistics.
std::optional<double> clippedPercent(const Plan& plan, const Statistics& statistics, const Names& tensors);

}  // namespace equant
