#pragma once

#include "core/steps/step.h"

namespace equant {

/// Drops the draft's earlier curve of this kind, and returns what records the new one.
inline std::function<void(const TrainingPoint&)> startCurve(const StepWork& work, bool isOfBlocks) {
    std::erase_if(work.draft.trainingCurve,
                  [&](const TrainingPoint& point) { return point.block.empty() != isOfBlocks; });
    return [&work](const TrainingPoint& point) {
        work.draft.trainingCurve.push_back(point);
        if (work.observer.onTraining) work.observer.onTraining(point);
    };
}

}  // namespace equant
