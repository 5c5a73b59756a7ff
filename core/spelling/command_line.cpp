#include "core/base/text.h"
#include "core/planner/options.h"
#include "core/spelling/spellings.h"

namespace equant::cli {
namespace {

/// The flags for as much of a recipe as flags can say, and the recipe that they amount to.
std::pair<Names, Recipe> flagsFor(const Recipe& recipe) {
    Names flags;
    Recipe said;
    std::vector<Option> options = changedOptions(recipe);
    // The options of steps and of the preprocessing change others along with them, so they are left to a recipe file.
    std::erase_if(options, [](const Option& option) {
        const bool isPlain =
            option.key == option.group() || isOneOf(option.group(), {"data", "evaluationData", "goal", "timing"});
        return !isPlain || flagOf(option.key).empty() || option.kind == Option::Kind::Switch;
    });
    const auto say = [&](bool ofData) {
        for (const Option& option : options) {
            if (isOneOf(option.group(), {"data", "evaluationData"}) != ofData) continue;
            for (const std::string& value : option.value) flags.insert(flags.end(), {flagOf(option.key), value});
            setOption(said, option.key, option.value);
        }
    };
    say(true);
    for (const auto& [name, preset] : preprocessingPresets()) {
        if (preset != recipe.preprocessing || preset == said.preprocessing) continue;
        flags.insert(flags.end(), {flagOf("preprocessing"), name});
        said.preprocessing = preset;
    }
    say(false);
    if (recipe.granularity && recipe.granularity != Granularity::Group)
        flags.push_back("--per-" + nameOf(*(said.granularity = recipe.granularity)));
    return {flags, said};
}

}  // namespace

bool needsRecipeFile(const Recipe& recipe) {
    // The command chooses again by itself, unless edits rest on what was chosen.
    Recipe wanted = recipe;
    if (wanted.edits.empty()) wanted.options.edit<PlannerChoices>() = {};
    return flagsFor(wanted).second != wanted;
}

std::string commandLine(const Recipe& recipe, const Path& model, const Path& output, const Path& recipeFile) {
    Names words = needsRecipeFile(recipe) ? Names{"--recipe", recipeFile.string()} : flagsFor(recipe).first;
    if (needsRecipeFile(recipe) && !recipe.evaluator.empty())
        words.insert(words.end(), {flagOf("evaluator"), recipe.evaluator});
    words.insert(words.begin(), {"equant", "quantize", model.string()});
    words.insert(words.end(), {"-o", output.string()});
    std::ranges::transform(words, words.begin(), shellWord);
    return joined(words, " ");
}

}  // namespace equant::cli
