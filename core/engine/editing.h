#pragma once

#include "core/steps/step.h"

namespace equant {

/// Applies an edit to a document that has a plan, and appends it to the recipe. Only what it changed is collected
/// again.
Document applyEdit(const Document& document, const Edit& edit, const Context& context = {},
                   const Observer& observer = {});

}  // namespace equant
