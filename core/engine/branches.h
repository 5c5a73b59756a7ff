#pragma once

#include "core/steps/step.h"

namespace equant {

/// Runs the draft's recipe on each branch of an If that holds layers, with the samples that take that branch, and adds
/// the results to its plan. `seconds` replaces the recipe's time limit.
void quantizeBranches(Document& draft, std::optional<double> seconds, const Context& context, const Observer& observer);

}  // namespace equant
