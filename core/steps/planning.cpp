#include "core/planner/options.h"
#include "core/steps/option_group.h"
#include "core/steps/step.h"

namespace equant {

Step optimizeSpeedStep() {
    return {.name = kOptimizeSpeedStep,
            .about = Message{"step-optimize-speed", "Time the layers",
                             "Times the model, and runs each part of it in integers or in float, whichever is faster."},
            .stage = Step::Stage::Planning,
            .plot = Step::Plot::TradeOffs,
            .cost = 4,
            .fixedSeconds = 1.5,
            .options = optionGroupOf<PlannerChoices>(),
            .insists = &Recipe::plans};
}

Step reachGoalStep() {
    return {.name = kReachGoalStep,
            .about = Message{"step-reach-goal", "Choose the model",
                             "Weighs time, size and accuracy, and measures the variants that promise most."},
            .stage = Step::Stage::Planning,
            .plot = Step::Plot::TradeOffs,
            .cost = 10,
            .insists = &Recipe::plans};
}

}  // namespace equant
