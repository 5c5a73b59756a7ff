#pragma once

#include "core/document/recipe.h"

// How the command line spells a recipe. The studio shows such commands too.
namespace equant::cli {

/// An option's flag: its key in lower case with hyphens, unless a shorter one was released. Empty where only a flag
/// that sets several keys at once reaches the option.
std::string flagOf(const std::string& key);

/// The shell command that gives the same model. Where the recipe holds more than flags can say, the command reads it
/// from `recipeFile`, which the caller then has to save.
std::string commandLine(const Recipe& recipe, const Path& model, const Path& output, const Path& recipeFile);
bool needsRecipeFile(const Recipe& recipe);

}  // namespace equant::cli
