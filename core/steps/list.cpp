#include "core/steps/step.h"

namespace equant {

Registry<Step>& steps() {
    static Registry<Step> list("step", {
                                           EQUANT_LISTED(Step, calibrateStep),
                                           EQUANT_LISTED(Step, optimizeSpeedStep),
                                           EQUANT_LISTED(Step, smoothStep),

                                           EQUANT_LISTED(Step, cleanChannelsStep),
                                           EQUANT_LISTED(Step, absorbBiasStep),
                                           EQUANT_LISTED(Step, equalizeStep),
                                           EQUANT_LISTED(Step, splitChannelsStep),
                                           EQUANT_LISTED(Step, splitLayersStep),
                                           EQUANT_LISTED(Step, chooseCalibratorStep),
                                           EQUANT_LISTED(Step, clipWeightsStep),
                                           EQUANT_LISTED(Step, reachGoalStep),
                                           EQUANT_LISTED(Step, balanceRoundingStep),
                                           EQUANT_LISTED(Step, correctBiasStep),
                                           EQUANT_LISTED(Step, learnRoundingStep),
                                           EQUANT_LISTED(Step, trainStep),
                                       });
    return list;
}

std::vector<const OptionGroup*> optionGroups() {
    std::vector<const OptionGroup*> groups;
    for (const Step& step : steps()) {
        if (step.options) groups.push_back(&*step.options);
    }
    return groups;
}

}  // namespace equant
