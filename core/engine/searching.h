#pragma once

#include "core/steps/step.h"

namespace equant {

/// Whether the draft as it stands meets its recipe's goal on the calibration samples, with room for their uncertainty.
bool meetsGoal(Document& draft, const Context& context);

/// When `seconds` are over or the user asks to finish, the step keeps its best variant so far.
void runSearch(const Step& step, Document& draft, std::optional<double> seconds, double secondsSoFar,
               const Context& context, const Observer& observer);

}  // namespace equant
