#pragma once

#include "core/base/context.h"

#include <optional>

namespace equant {

/// Runs `work` with a context that also stops after `seconds`, and when the user asks to finish. Returns false if
/// either cut the work short. A real stop still throws Cancelled.
bool runWithin(std::optional<double> seconds, const Context& context, const std::function<void(const Context&)>& work);

}  // namespace equant
