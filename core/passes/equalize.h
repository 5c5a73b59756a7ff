#pragma once

#include "core/passes/pair_loss.h"

namespace equant {

struct Equalization {
    PassReport report;
    std::vector<PairInfo> pairs;
    std::vector<PairTrial> trials;
};

/// Applies the DFQ scales to every pair in each round. It needs no data, and measures nothing.
Equalization equalizeWithoutData(Graph& graph, const EqualizeOptions& options);

struct SearchInputs {
    LossSetting setting;
    Samples samples;
    Statistics statistics;  ///< what is known of the graph on these samples; the rest is collected
    /// If not empty, only pairs that hold one of these nodes or tensors are searched.
    Names only;
    std::function<void(const PairTrial&)> onTrial;
    bool wasSmoothed = false;  ///< smoothing has weighed a Mul for each matrix layer already
};

/// For each round and pair, measures the loss of each candidate and applies the best if it beats the threshold.
Equalization equalizeBySearch(Graph& graph, const EqualizeOptions& options, SearchInputs inputs,
                              const Context& context);

}  // namespace equant
