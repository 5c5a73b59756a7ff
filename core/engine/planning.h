#pragma once

#include "core/planner/fastest.h"
#include "core/planner/options.h"
#include "core/steps/step.h"

namespace equant {

/// The planner's two steps on one draft. Each returns the steps that `seconds` or the user cut short.
class Planning {
public:
    /// It follows `stored` if those choices were made for this model and these settings.
    Planning(Document& draft, PlannerChoices stored, const Observer& observer, const Context& context);

    /// Moves to float whatever is faster there, so that the repairs can be fitted to that.
    Names place(std::optional<double> seconds, const Context& context);
    /// In place of that, for a draft that has this placement already.
    void keepPlacement(const Assignment& fastest);
    /// Picks a point of the frontier, and fits the rounding to it.
    Names choose(std::optional<double> seconds, const Context& context);

private:
    [[nodiscard]] Names rewritesWorthTheirNoise(const Context& context) const;
    void finish(StepReport report, const Stopwatch& clock, size_t position);

    Document& m_draft;
    const Observer& m_observer;
    PlannerChoices m_choices;
    bool m_replays = false;
    Fastest m_fastest;
    double m_integerBytes = 0;
};

/// For widths without a planner: where they ruin an 8-bit model, the few layers to blame stay in float.
void spareRuinousLayers(Document& draft, const Context& context);

/// Throws if the goal does not suit the model, before any time is spent on it.
void requireSuitableGoal(Document& draft, const Context& context);

}  // namespace equant
