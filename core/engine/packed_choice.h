#pragma once

#include "core/packing/rounding.h"
#include "core/steps/step.h"

namespace equant {

/// Sweeps a packed model's frontier, and gives the draft the point that its recipe asks for. `heldOut` confirms it.
void choosePackedForms(Document& draft, const PackingRules& rules, const Samples& heldOut, const Observer& observer,
                       const Context& context);

}  // namespace equant
