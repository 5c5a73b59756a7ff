#pragma once

#include "core/pipeline/pipeline.h"

namespace equant {

/// Whether the draft as it stands meets its recipe's goal on the calibration samples, with room for their uncertainty.
bool meetsGoal(Document& draft, const Context& context);

/// Widens the draft's plan as little as the goal needs. When `seconds` are over or the user asks to finish, it keeps
/// the best variant so far.
void reachGoal(Document& draft, std::optional<double> seconds, const Context& context, const Observer& observer);

/// Puts other widenings in place of those that the search chose.
void adoptWidenings(Document& draft, const std::vector<Widening>& widenings);

}  // namespace equant
