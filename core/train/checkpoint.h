#pragma once

#include "core/train/optimizer.h"

#include <span>

namespace equant {

/// How far a training run has come, apart from its variables.
struct TrainingProgress {
    uint64_t run = 0;  ///< a hash of everything that decides the run's course
    size_t step = 0;   ///< the next to take
    size_t bestStep = 0;
    double bestLoss = 0;
    double firstLoss = 0;
    double recentLoss = 0;  ///< summed since the last point of the curve
    bool owesValidation = false;
    std::vector<TrainingPoint> curve;
    std::vector<std::vector<float>> best;  ///< the variables' values at `bestStep`

    void fields(auto& field) {
        field("run", run)("step", step)("bestStep", bestStep)("bestLoss", bestLoss)("firstLoss", firstLoss);
        field("recentLoss", recentLoss)("owesValidation", owesValidation)("curve", curve);
    }
};

void saveCheckpoint(const Path& file, const TrainingProgress& progress, std::span<Variable* const> variables);

/// Restores the progress and the variables, if the file belongs to `progress.run`. Refuses one that is no checkpoint.
bool loadCheckpoint(const Path& file, TrainingProgress& progress, std::span<Variable* const> variables);

}  // namespace equant
