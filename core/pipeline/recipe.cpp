#include "core/pipeline/recipe.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <bit>

namespace equant {
namespace {

constexpr Message kRecipeValue{"recipe-value", "The setting '%1' is out of range.", "It must be %2."};
constexpr Message kUnknownStep{"unknown-step", "There is no step named '%1'.", "Did you mean '%2'?"};
constexpr Message kNothingQuantized{"nothing-quantized", "Both weights and activations are to stay in float.",
                                    "Choose a width for one of them, or use 'equant transform'."};

constexpr int kRecipeVersion = 1;

constexpr std::array kStepDescriptions{
    Message{"step-calibrate", "Calibrate", "Measures each tensor's range on the samples and chooses its scale."},
    Message{"step-smooth", "Smooth",
            "Moves the outlier channels of a transformer's activations into the weights that read them."},
    Message{"step-choose-calibrator", "Choose calibrator",
            "Tries each calibrator on the whole model and keeps the best."},
    Message{"step-correct-bias", "Correct bias",
            "Moves each layer's bias so that its mean output is that of the float model."},
    Message{"step-clean-channels", "Clean up channels",
            "Shrinks the weights of dead and constant channels, which would otherwise set a layer's range."},
    Message{"step-absorb-bias", "Absorb bias",
            "Moves a channel's offset into the next layer, which narrows the tensor between them."},
    Message{"step-equalize", "Equalize", "Rescales the channels between two layers so that one scale suits them all."},
    Message{"step-split-channels", "Split channels", "Duplicates outlier channels at half the weight."},
    Message{"step-split-layers", "Split layers",
            "Runs the named layers as two halves, which halves their largest weights."},
    Message{"step-clip-weights", "Clip weights", "Narrows each weight scale to the one with the least error."},
    Message{"step-learn-rounding", "Learn rounding", "Learns whether to round each weight up or down."},
    Message{"step-train", "Train", "Trains the model through its quantizers."},
    Message{"step-reach-goal", "Reach the goal", "Gives more bits to as few tensors and layers as the goal needs."},
};

void forEachPath(Recipe& recipe, const auto& visit) {
    for (DataSpec* data : {&recipe.data, &recipe.evaluationData}) {
        visit(data->path);
        visit(data->labels);
        for (Path& path : data->morePaths) visit(path);
        for (auto& [input, path] : data->inputs) visit(path);
    }
    visit(recipe.training.checkpoint);
    for (Path& file : recipe.statistics) visit(file);
    if (Path target = recipe.target; extensionOf(target) == ".json") {
        visit(target);
        recipe.target = target;
    }
}

}  // namespace

std::vector<Step> allSteps() {
    std::vector<Step> steps;
    for (size_t i = 0; i < enumNames(Step()).size(); ++i) steps.push_back(Step(i));
    return steps;
}

bool isFloatPass(Step step) {
    return step == Step::Smooth || (step >= Step::CleanChannels && step <= Step::SplitLayers);
}

const Message& describe(Step step) { return kStepDescriptions.at(size_t(step)); }

bool Recipe::runs(Step step) const {
    if (step == Step::Calibrate) return true;
    if (step == Step::ReachGoal) return goal.isSet();
    if (step == Step::Equalize && equalize.method == EqualizeMethod::Off) return false;
    if (step == Step::SplitLayers && split.nodes.empty()) return false;
    if (const auto chosen = steps.find(nameOf(step)); chosen != steps.end()) return chosen->second;
    // Repairs cost nothing at run time, so a goal has them tried before anything is widened.
    const bool repairs = preset != Preset::Fast || goal.isSet();
    switch (step) {
        case Step::SplitLayers: return true;
        case Step::SplitChannels:
        case Step::Train: return false;
        case Step::LearnRounding: return preset == Preset::Best || (repairs && activations == Precision::Float);
        case Step::Smooth: return repairs && activations != Precision::Float;
        case Step::ChooseCalibrator:
            return repairs && calibrator == Calibrator::Auto && activations != Precision::Float;
        default: return repairs;
    }
}

void Recipe::validate() const {
    const auto require = [](bool holds, std::string_view key, std::string_view limits) {
        if (!holds) throw Error(failure(kRecipeValue, key, limits));
    };
    require(percentile > 50 && percentile <= 100, "percentile", "> 50, ≤ 100");
    require(blockSize >= 16 && blockSize <= 256 && std::has_single_bit(uint64_t(blockSize)), "blockSize",
            "16 | 32 | 64 | 128 | 256");
    require(equalize.rounds >= 1 && equalize.rounds <= 100, "equalize.rounds", "1 … 100");
    require(equalize.lossThreshold > 0 && equalize.lossThreshold <= 1, "equalize.lossThreshold", "> 0, ≤ 1");
    require(equalize.channelRatio >= 0 && equalize.channelRatio <= 1, "equalize.channelRatio", "0 … 1");
    require(!goal.minSnr || std::isfinite(*goal.minSnr), "goal.minSnr", "< ∞");
    require(goal.maxDrop.value_or(0) >= 0 && goal.maxDrop.value_or(0) <= 100, "goal.maxDrop", "0 … 100");
    require(goal.timeLimit.value_or(1) > 0, "goal.timeLimit", "> 0");
    require(smooth.strength.value_or(0) >= 0 && smooth.strength.value_or(0) <= 1, "smooth.strength", "0 … 1");
    require(split.threshold >= 0, "split.threshold", "≥ 0");
    require(preprocessing.crop > 0 && preprocessing.crop <= 1, "preprocessing.crop", "> 0, ≤ 1");
    require(std::min(preprocessing.width, preprocessing.height) >= 0 &&
                std::max(preprocessing.width, preprocessing.height) <= 16384,
            "preprocessing.width, height", "0 … 16384");
    require(std::ranges::all_of(preprocessing.deviation, [](float value) { return std::isnormal(value); }),
            "preprocessing.deviation", "≠ 0");
    if (weights == Precision::Float && activations == Precision::Float) throw Error(failure(kNothingQuantized));
    for (const auto& [name, on] : steps) {
        if (!parseEnum<Step>(name)) throw Error(failure(kUnknownStep, name, closestTo(name, allNames<Step>())));
    }
    rounding.validate();
    training.validate();
}

Recipe loadRecipe(const Path& file) {
    return blaming(file, [&] {
        Json json = parseJson(readTextFile(file));
        takeVersion(json, kRecipeVersion);
        Recipe recipe;
        fromJson(json, recipe);
        forEachPath(recipe, [&](Path& path) {
            std::string text = path;
            std::ranges::replace(text, '\\', '/');
            if (!text.empty()) path = (file.parent_path() / text).lexically_normal();
        });
        recipe.validate();
        return recipe;
    });
}

Recipe withAbsolutePaths(Recipe recipe) {
    forEachPath(recipe, [](Path& path) {
        if (!path.empty()) path = std::filesystem::absolute(path).lexically_normal();
    });
    return recipe;
}

std::string recipeText(const Recipe& recipe) {
    Json json{{"version", kRecipeVersion}};
    json.update(toJson(recipe));
    return printJson(json);
}

void saveRecipe(const Recipe& recipe, const Path& file) {
    Recipe portable = withAbsolutePaths(recipe);
    // What lies in the recipe's own folder can move with it.
    forEachPath(portable, [&](Path& path) {
        const Path relative = path.lexically_relative(std::filesystem::absolute(file).lexically_normal().parent_path());
        if (!relative.empty() && *relative.begin() != "..") path = relative;
    });
    writeFile(file, recipeText(portable));
}

}  // namespace equant
