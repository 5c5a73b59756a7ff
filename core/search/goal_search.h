#pragma once

#include "core/search/forecast.h"

namespace equant {

/// Looks for the cheapest widenings that meet a goal. The forecast says what to try, and only measurements decide.
class GoalSearcher {
public:
    /// Fills in a priced point's accuracy, from a run of the model with its widenings.
    using Measure = std::function<void(TradeOff&, const Context&)>;

    GoalSearcher(const Forecast& forecast, Measure measure);

    /// What was measured stays in `result()`, also when this throws Cancelled. `narrow` has been measured already.
    /// A frugal search measures only what it needs to meet the goal.
    void run(const TradeOff& narrow, bool isFrugal, const Context& context);

    /// Adopts the cheapest point that meets the goal; failing that, the one that comes closest.
    [[nodiscard]] GoalSearch result() const;

private:
    using Widenings = std::vector<Widening>;

    TradeOff pointFor(const Widenings& widenings, const Context& context);

    /// Returns whether a rung meets the goal.
    bool climb(const std::vector<Widenings>& ladder, const Context& context);
    void takeBack(Widenings widenings, const Context& context);

    const Forecast& m_forecast;
    Measure m_measure;
    bool m_isFrugal = false;
    std::vector<TradeOff> m_points;
};

}  // namespace equant
