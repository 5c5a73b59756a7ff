#pragma once

#include "core/tasks/class_output.h"
#include "core/tasks/task_result.h"

// What the float model alone makes of some samples.
namespace equant {

/// A classifier's; empty for any other model.
struct Answers {
    std::vector<std::vector<double>> probabilities;
    std::vector<double> right;      ///< 1 or 0 for each sample
    std::vector<double> logChance;  ///< of the true class

    [[nodiscard]] double top1() const;
    /// How much the answers tell about the samples: high when each is sure and they differ from one another.
    [[nodiscard]] double information() const;
};

Answers ask(const Session& model, const ClassOutput& output, const Samples& samples, const Context& context);
/// Signs that labelled samples do not fit the model.
Diagnostics doubtsAbout(const Samples& samples, const Answers& answers);

/// With the float model on both sides.
std::vector<Outcome> floatOutcomes(const Examiner& examiner, const Session& model, const Samples& samples,
                                   const Context& context);

/// Whether paired scores are higher on average, by more than chance and by enough to matter. They are in nats.
bool isClearlyAhead(std::span<const double> scores, std::span<const double> others);

}  // namespace equant
