#pragma once

#include "core/steps/step.h"

namespace equant {

/// Applies exactly the float passes that the recipe turns on, without judging them. The result has no plan.
Document transformModel(const Document& document, const Recipe& recipe, const Context& context = {},
                        const Observer& observer = {});

struct TransformCheck {
    std::optional<Accuracy> accuracy;  ///< of the float output, where the recipe has data
    Diagnostics findings;
};
/// Throws if the transformed model no longer loads, or if exact passes have changed its output.
TransformCheck checkTransformed(const Document& document, const Recipe& recipe, const Context& context = {});

}  // namespace equant
