#include "core/store/recipe_file.h"

#include "core/base/json.h"
#include "core/steps/recipe_checks.h"

namespace equant {
namespace {

constexpr int kRecipeVersion = 2;

}  // namespace

Recipe parseRecipe(std::string_view text, bool isOfFile) {
    Json json = parseJson(text);
    const int version = takeVersion(json, kRecipeVersion, isOfFile ? 1 : kRecipeVersion);
    Recipe recipe;
    fromJson(json, recipe);
    if (version == 1 && recipe.target == "ort") recipe.target = kOrtOfVersion1;
    return recipe;
}

std::string recipeText(const Recipe& recipe) {
    Json json{{"version", kRecipeVersion}};
    json.update(toJson(recipe));
    return printJson(json);
}

Recipe loadRecipe(const Path& file) {
    return blaming(file, [&] {
        Recipe recipe = parseRecipe(readTextFile(file), true);
        changePaths(recipe, [&](const Path& path) {
            std::string text = path;
            std::ranges::replace(text, '\\', '/');
            return (file.parent_path() / text).lexically_normal();
        });
        validate(recipe);
        return recipe;
    });
}

void saveRecipe(const Recipe& recipe, const Path& file) {
    Recipe portable = withAbsolutePaths(recipe);
    // What lies in the recipe's own folder can move with it.
    changePaths(portable, [&](const Path& path) {
        const Path relative = path.lexically_relative(std::filesystem::absolute(file).lexically_normal().parent_path());
        return !relative.empty() && *relative.begin() != ".." ? relative : path;
    });
    writeFile(file, recipeText(portable));
}

}  // namespace equant
