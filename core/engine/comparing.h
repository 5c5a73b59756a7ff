#pragma once

#include "core/document/document.h"

namespace equant {

/// Measures any two models with the same inputs and outputs, on the recipe's data.
Evaluation compareModels(const Path& floatPath, const Path& quantizedPath, Recipe recipe, bool withSpeed,
                         const Context& context = {});

Samples samplesToCompare(const Recipe& recipe, const Graph& model, const ModelDescription& description,
                         const Context& context);
/// The same as single runs of the model.
Samples stepsOfData(const Recipe& recipe, const Document& document, const Context& context);
/// The accuracy of `other`, and what the user should know about it. `exact` runs `model`.
Evaluation compareSessions(const Graph& model, const Session& exact, const Session& other, const Samples& samples,
                           const Context& context, std::shared_ptr<const Examiner> examiner = {});

}  // namespace equant
