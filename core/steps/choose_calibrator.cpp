#include "core/steps/drafting.h"

namespace equant {
namespace {

constexpr Message kCalibratorChosen{"calibrator-chosen", "The calibrator '%1' did best on the whole model."};

Names rivalCalibrators() {
    Names rivals = calibrators().names();
    std::erase_if(rivals, [](const std::string& name) { return !calibrators().at(name).isRival; });
    return rivals;
}

PassReport tryCalibrator(const StepWork& work, const Context& context) {
    Document& draft = work.draft;
    draft.calibrator = rivalCalibrators().at(work.candidate);
    if (work.keepsEdits) {
        recalibrateRanges(draft);
    } else {
        planAfresh(draft, work.samples, context.quiet());
    }
    return {.changedNodes = layersOf(*draft.plan), .notes = {note(kCalibratorChosen, draft.calibrator)}};
}

}  // namespace

Step chooseCalibratorStep() {
    return {.name = "choose-calibrator",
            .about = Message{"step-choose-calibrator", "Choose calibrator",
                             "Tries each calibrator on the whole model and keeps the best."},
            .cost = 1,
            .isUsual =
                [](const Recipe& recipe) {
                    return wantsRepairs(recipe) && recipe.calibrator == kAutoCalibrator && recipe.hasRanges();
                },
            .serves = Step::Serves::Ranges,
            // The best of several tries gains a little by chance alone.
            .leastGainDb = 1,
            .record = Step::Record::Mixed,
            .refine = tryCalibrator,
            .candidates = [] { return rivalCalibrators().size(); }};
}

}  // namespace equant
