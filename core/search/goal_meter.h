#pragma once

#include "core/analysis/accuracy.h"
#include "core/search/trade_off.h"

namespace equant {

/// Measures variants of a model against a goal.
struct GoalMeter {
    Goal goal;
    const Reference& reference;
    size_t firstHeldOut = 0;  ///< the samples from here on served neither the ranking nor the repairs

    std::optional<Figure> evaluator;  ///< what the user's own metric has said of the variant

    /// Fills in the accuracy of `point`, its uncertainty and the verdict. Refuses a limit on the drop for a model
    /// without classes.
    void measure(TradeOff& point, const Session& model, const Context& context) const;
};

}  // namespace equant
