#include "core/store/recipe_file.h"

#include "core/base/folder.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/steps/recipe_checks.h"
#include "core/store/recipe_upgrade.h"

namespace equant {
namespace {

constexpr int kRecipeVersion = 3;

/// A saved recipe shows every key, also where nothing has been chosen for the pixels.
void dropUnchosenPixels(Json& recipe) {
    if (!recipe.contains("preprocessing") || !recipe["preprocessing"].contains("deviation") ||
        recipe["preprocessing"]["deviation"] != Json::array())
        return;
    const Json unchosen = toJson(Preprocessing());
    for (const auto& [key, value] : unchosen.items()) {
        if (recipe["preprocessing"].value(key, Json()) == value) recipe["preprocessing"].erase(key);
    }
}

}  // namespace

Recipe parseRecipe(std::string_view text, Recipe base) {
    Json json = parseJson(text);
    const int version = takeVersion(json, kRecipeVersion);
    dropUnchosenPixels(json);
    if (version < 3) upgradeRecipe(json);
    Recipe recipe = std::move(base);
    fromJson(json, recipe);
    if (version == 1 && recipe.target == "ort") recipe.target = kOrtOfVersion1;
    if (version < 3) keepUpgradedChoices(recipe);
    return recipe;
}

std::string recipeText(const Recipe& recipe) {
    Json json{{"version", kRecipeVersion}};
    json.update(toJson(recipe));
    return printJson(json);
}

Recipe loadRecipe(const Path& file, const Recipe& base) {
    return blaming(file, [&] {
        Recipe recipe = parseRecipe(readTextFile(file), base);
        changePaths(recipe, [&](const Path& path) {
            std::string text = path.string();
            std::ranges::replace(text, '\\', '/');
            // A step up stays in it, and tells that the path was a relative one.
            return file.parent_path() / Path(text).lexically_normal();
        });
        validate(recipe);
        return recipe;
    });
}

std::string recipeTextFor(Recipe recipe, const Path& file) {
    namespace fs = std::filesystem;
    const Path folder = fs::absolute(file).parent_path();
    changePaths(recipe, [&](const Path& path) {
        const Path whole = fs::absolute(path).lexically_normal();
        // What lies in the recipe's own folder can move with it.
        if (liesInside(whole, folder.lexically_normal())) return whole.lexically_relative(folder.lexically_normal());
        return path.is_relative() || contains(path, "..") ? whole.lexically_proximate(fs::weakly_canonical(folder))
                                                          : whole;
    });
    return recipeText(recipe);
}

void saveRecipe(const Recipe& recipe, const Path& file) { writeFile(file, recipeTextFor(recipe, file)); }

}  // namespace equant
