#include "core/store/recipe_upgrade.h"

#include "core/planner/options.h"

namespace equant {
namespace {

struct EarlierVariant {
    Names rewrites;
    Names inFloat;
    Names unquantized;
    Names dynamic;

    void fields(auto& field) {
        field("rewrites", rewrites)("inFloat", inFloat)("unquantized", unquantized)("dynamic", dynamic);
    }
};

struct EarlierChoices {
    bool remeasure = false;
    std::string basis;
    std::string cpu;
    bool dropsRepairs = false;
    EarlierVariant choices;

    void fields(auto& field) {
        field("remeasure", remeasure)("basis", basis)("cpu", cpu)("dropsRepairs", dropsRepairs)("choices", choices);
    }
};

PlannerChoices upgraded(const EarlierChoices& earlier) {
    const EarlierVariant& variant = earlier.choices;
    PlannerChoices choices{.remeasure = earlier.remeasure,
                           .settings = earlier.basis,
                           .cpu = earlier.cpu,
                           .chosen = {{}, variant.rewrites, earlier.dropsRepairs}};
    for (const std::string& node : variant.dynamic)
        choices.fastest.widenings.push_back({node, "", Precision::Dynamic, true});
    for (const std::string& node : variant.inFloat)
        choices.fastest.widenings.push_back({node, "", Precision::Float, true});
    for (const std::string& node : variant.unquantized) choices.chosen.widenings.push_back({node});
    return choices;
}

}  // namespace

void upgradeRecipe(Json& recipe) {
    if (!recipe.is_object()) return;
    const auto says = [&](const char* key, const char* value) { return recipe.value(key, Json()) == value; };
    const Json goal = recipe.value("goal", Json());
    if (says("weights", "int8")) recipe.erase("weights");
    if (!recipe.contains("activations")) recipe["activations"] = "int8";
    // Without a goal, the smallest model had 4 bits everywhere.
    const bool isAllFourBits = says("optimize", "size") && !goal.contains("minSnr") && !goal.contains("maxDrop");
    if (isAllFourBits && !recipe.contains("weights")) recipe["weights"] = "int4";
    if (isAllFourBits || says("optimize", "accuracy")) recipe.erase("optimize");
    if (!recipe.contains(PlannerChoices::kKey)) return;
    EarlierChoices earlier;
    json::Reader<>().read(recipe[PlannerChoices::kKey], earlier, PlannerChoices::kKey);
    recipe[PlannerChoices::kKey] = toJson(upgraded(earlier));
}

void keepUpgradedChoices(Recipe& recipe) {
    if (!recipe.options.get<PlannerChoices>().settings.empty())
        recipe.options.edit<PlannerChoices>().settings = settingsOf(recipe);
}

}  // namespace equant
