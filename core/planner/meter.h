#pragma once

#include "core/base/context.h"
#include "core/planner/frontier.h"
#include "core/planner/sites.h"

namespace equant {

/// All that the planner learns from running a model. Tests fake it.
class Meter {
public:
    virtual ~Meter() = default;

    /// With the time of each form and conversion.
    virtual Sites sites(const Context& context) = 0;
    /// Fills in the noise that each quantizer adds.
    virtual void rank(Sites& sites, const Context& context) = 0;
    /// Times them in turn. Each time is a share of the float model's.
    virtual std::vector<double> race(const std::vector<Assignment>& variants, const Context& context) = 0;
    /// Fits the rounding to the point's assignment, and fills in its size and its accuracy.
    virtual void measure(TradeOff& point, const Context& context) = 0;
};

}  // namespace equant
