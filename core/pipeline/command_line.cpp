#include "core/base/text.h"
#include "core/pipeline/recipe.h"

namespace equant {
namespace {

std::string shellWord(const std::string& word) {
    const auto isPlain = [](char c) {
        return std::isalnum(uint8_t(c)) != 0 || std::string_view("/._-+=:,@").find(c) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

/// The flags for as much of a recipe as flags can say, and the recipe that they amount to.
std::pair<Names, Recipe> flagsFor(const Recipe& recipe) {
    Names flags;
    Recipe said;
    const auto say = [&](const char* flag, auto& target, const auto& value) {
        if (target == value) return;
        target = value;
        if constexpr (NamedEnum<std::decay_t<decltype(value)>>) {
            flags.insert(flags.end(), {flag, nameOf(value)});
        } else if constexpr (std::is_arithmetic_v<std::decay_t<decltype(value)>>) {
            flags.insert(flags.end(), {flag, fmt::to_string(value)});
        } else {
            flags.insert(flags.end(), {flag, value});
        }
    };
    say("--data", said.data.path, recipe.data.path);
    say("--labels", said.data.labels, recipe.data.labels);
    say("--eval-data", said.evaluationData.path, recipe.evaluationData.path);
    say("--eval-labels", said.evaluationData.labels, recipe.evaluationData.labels);
    for (const auto& [name, preset] : preprocessingPresets()) {
        if (preset != recipe.preprocessing || preset == said.preprocessing) continue;
        flags.insert(flags.end(), {"--preprocess", name});
        said.preprocessing = preset;
    }
    say("--preset", said.preset, recipe.preset);
    say("--target", said.target, recipe.target);
    say("--weights", said.weights, recipe.weights);
    say("--activations", said.activations, recipe.activations);
    say("--calibrator", said.calibrator, recipe.calibrator);
    say("--samples", said.samples, recipe.samples);
    say("--seed", said.seed, recipe.seed);
    for (const auto& [flag, limit] : {std::pair("--min-snr", &Goal::minSnr), std::pair("--max-drop", &Goal::maxDrop),
                                      std::pair("--time-limit", &Goal::timeLimit)}) {
        if (const auto& value = said.goal.*limit = recipe.goal.*limit)
            flags.insert(flags.end(), {flag, fmt::to_string(*value)});
    }
    for (const Path& file : said.statistics = recipe.statistics) flags.insert(flags.end(), {"--statistics", file});
    if (recipe.format) flags.insert(flags.end(), {"--format", nameOf(*(said.format = recipe.format))});
    if (recipe.granularity && recipe.granularity != Granularity::Group)
        flags.push_back("--per-" + nameOf(*(said.granularity = recipe.granularity)));
    for (const std::string& node : said.keepFloat = recipe.keepFloat) flags.insert(flags.end(), {"--keep-float", node});
    return {flags, said};
}

}  // namespace

bool needsRecipeFile(const Recipe& recipe) { return flagsFor(recipe).second != recipe; }

std::string commandLine(const Recipe& recipe, const Path& model, const Path& output, const Path& recipeFile) {
    Names words = needsRecipeFile(recipe) ? Names{"--recipe", recipeFile} : flagsFor(recipe).first;
    words.insert(words.begin(), {"equant", "quantize", model});
    words.insert(words.end(), {"-o", output});
    std::ranges::transform(words, words.begin(), shellWord);
    return joined(words, " ");
}

}  // namespace equant
