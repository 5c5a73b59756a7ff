#pragma once

#include "core/document/recipe.h"
#include "core/tasks/task_result.h"

// The user's own metric.

namespace equant {

/// For Context::evaluator: runs the recipe's command. Only call it once the user has agreed to that command.
decltype(Context::evaluator) evaluatorOf(const Recipe& recipe);

/// Warns of a command that the recipe names and the context does not allow. Throws if the goal depends on it.
Diagnostics checkEvaluator(const Recipe& recipe, const Context& context);

/// What the context's evaluator says of a file. Throws if that is no number.
double callEvaluator(const Path& model, const Context& context);

inline Figure evaluatorFigure(double ofFloat = NAN, double quantized = NAN) {
    constexpr Message kEvaluatorMetric{"metric-evaluator", "evaluator"};
    return {.metric = std::string(kEvaluatorMetric.problem), .ofFloat = ofFloat, .quantized = quantized};
}

}  // namespace equant
