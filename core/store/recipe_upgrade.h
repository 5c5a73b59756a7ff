#pragma once

// Recipes of versions 1 and 2, on their own and inside projects.

#include "core/base/json.h"
#include "core/document/recipe.h"

namespace equant {

/// Before it is read: its default becomes widths alone, and its choices for speed two assignments.
void upgradeRecipe(Json& recipe);
/// After it was read: those choices hold for its settings, and for any model.
void keepUpgradedChoices(Recipe& recipe);

}  // namespace equant
