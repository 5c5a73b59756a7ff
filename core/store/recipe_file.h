#pragma once

#include "core/document/recipe.h"

namespace equant {

/// Relative paths stay as they are written. Text without a version has the newest, and a file without one the first.
Recipe parseRecipe(std::string_view text, bool isOfFile = false);
std::string recipeText(const Recipe& recipe);

/// In a recipe file, a relative path starts at the file's folder.
Recipe loadRecipe(const Path& file);
void saveRecipe(const Recipe& recipe, const Path& file);

}  // namespace equant
