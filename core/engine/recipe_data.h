#pragma once

#include "core/document/recipe.h"

namespace equant {

struct RecipeData {
    Feeding feeding;
    Samples samples;  ///< either of these two is empty if the recipe names none
    Samples evaluation;
};

/// Opens a recipe's data, with its choices over what the model's files say. Pixels of which neither says anything are
/// prepared as the labels clearly show, or else refused.
RecipeData openData(const Recipe& recipe, const Graph& model, const ModelDescription& description,
                    const Context& context);

}  // namespace equant
