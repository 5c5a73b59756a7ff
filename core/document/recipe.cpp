#include "core/document/recipe.h"

namespace equant {

std::vector<Option> optionsOf(Recipe recipe) {
    std::vector<Option> options;
    visitOptions(recipe, [&](const Option& option) { options.push_back(option); });
    return options;
}

Option optionOf(const Recipe& recipe, std::string_view key) {
    const std::vector<Option> options = optionsOf(recipe);
    return options.at(std::ranges::find(options, key, &Option::key) - options.begin());
}

void setOption(Recipe& recipe, std::string_view key, const Names& value) {
    visitOptions(recipe, [&](Option& option) {
        if (option.key == key) option.value = value;
    });
}

std::vector<Option> changedOptions(const Recipe& recipe, const Recipe& usual) {
    const std::vector<Option> given = optionsOf(recipe);
    const std::vector<Option> defaults = optionsOf(usual);
    std::vector<Option> changed;
    for (size_t i = 0; i < given.size(); ++i) {
        if (given[i].value != defaults[i].value) changed.push_back(given[i]);
    }
    return changed;
}

std::string settingsOf(const Recipe& recipe) {
    std::string text;
    for (const auto& [step, on] : recipe.steps) text += fmt::format("{}{}", step, on);
    for (const Option& option : changedOptions(recipe)) {
        if (option.kind != Option::Kind::File &&
            !isOneOf(option.key, {"target", "format", "speed.remeasure", "goal.timeLimit"}))
            text += option.key + joined(option.value);
    }
    return fmt::format("{:016x}", hashBytes(text));
}

void changePaths(Recipe& recipe, const std::function<Path(const Path&)>& change) {
    const auto apply = [&](auto& path) {
        if (!path.empty()) path = change(path).string();
    };
    visitOptions(recipe, [&](Option& option) {
        if (option.kind == Option::Kind::File) std::ranges::for_each(option.value, apply);
    });
    for (DataSpec* data : {&recipe.data, &recipe.evaluationData}) {
        std::ranges::for_each(data->morePaths, apply);
        for (auto& [input, path] : data->inputs) apply(path);
    }
    for (std::string* nameOrFile : {&recipe.target, &recipe.task.decode}) {
        if (extensionOf(*nameOrFile) == ".json") apply(*nameOrFile);
    }
}

Recipe withAbsolutePaths(Recipe recipe) {
    changePaths(recipe, [](const Path& path) { return std::filesystem::absolute(path).lexically_normal(); });
    return recipe;
}

}  // namespace equant
