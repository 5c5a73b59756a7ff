#pragma once

#include "core/document/recipe.h"

namespace equant {

/// The text changes only those settings of `base` that it names. Relative paths stay as they are written.
Recipe parseRecipe(std::string_view text, Recipe base = {});
std::string recipeText(const Recipe& recipe);

/// In a recipe file, a relative path starts at the file's folder.
Recipe loadRecipe(const Path& file, const Recipe& base = {});
/// What a recipe file in that place holds. Relative paths stay relative.
std::string recipeTextFor(Recipe recipe, const Path& file);
void saveRecipe(const Recipe& recipe, const Path& file);

}  // namespace equant
