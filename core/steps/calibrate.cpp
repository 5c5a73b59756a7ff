#include "core/steps/drafting.h"

namespace equant {

Step calibrateStep() {
    return {.name = "calibrate",
            .about = Message{"step-calibrate", "Calibrate",
                             "Measures each tensor's range on the samples and chooses its scale."},
            .stage = Step::Stage::Baseline,
            .cost = 2,
            .insists = [](const Recipe&) { return true; },
            .isJudged = false,
            .refine =
                [](const StepWork& work, const Context& context) {
                    planAfresh(work.draft, work.samples, context);
                    return PassReport{.changedNodes = layersOf(*work.draft.plan)};
                }};
}

}  // namespace equant
