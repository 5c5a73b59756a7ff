#pragma once

#include "core/steps/step.h"

namespace equant {

/// Runs a recipe's steps and then its edits, starting from the original model. It measures no final accuracy.
Document runRecipe(const Document& document, const Recipe& recipe, const Context& context = {},
                   const Observer& observer = {});

/// Runs `work` so that training, if it is stopped, can resume from `file`. The file is no part of the result.
Document resumable(Recipe recipe, const Path& file, const std::function<Document(const Recipe&)>& work);

/// A rough time for running and verifying a recipe, given DataCheck's figures.
double estimateSeconds(const Document& document, const Recipe& recipe, size_t samples, double secondsPerSample);

}  // namespace equant
