#pragma once

#include "core/analysis/accuracy.h"

// Figures with the uncertainty that comes from having only some samples.
namespace equant {

struct Measurements {
    const Accuracy& accuracy;
    std::span<const SampleErrors> samples;
    size_t firstHeldOut = 0;  ///< the samples from here on served neither the ranking nor the repairs
};

/// Of the worst output.
struct SnrEstimate {
    double db = kUnmeasured;
    double error = 0;  ///< one standard error
    double heldOutDb = kUnmeasured;
    double assuredDb = kUnmeasured;  ///< what new samples can be expected to reach
};
SnrEstimate estimateSnr(const Measurements& measured);

struct DropEstimate {
    double points = 0;
    double error = 0;
};
/// Absent if the float model has no figure for its task. Without trusted labels, its classes serve as such.
std::optional<DropEstimate> estimateDrop(const Measurements& measured);

}  // namespace equant
