#pragma once

#include "core/steps/step.h"

namespace equant {

/// Runs the draft's recipe on each branch of an If that holds layers, with the samples that take that branch, and adds
/// the results to its plan. `seconds` replaces the recipe's time limit.
void quantizeBranches(Document& draft, std::optional<double> seconds, const Context& context, const Observer& observer);

/// Lets `refine` change the plan of each branch that samples take, as that of a document of its own.
void refineBranches(Document& draft, const Context& context,
                    const std::function<void(Document&, const Context&)>& refine);

}  // namespace equant
