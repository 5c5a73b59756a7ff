#include "core/engine/recipe_data.h"

#include "core/analysis/preset_trials.h"
#include "core/base/text.h"
#include "core/data/labels/class_names.h"
#include "core/run/opening_samples.h"

namespace equant {
namespace {

constexpr Message kPixelsAsFiled{"pixels", "Pixels are prepared as %1 says: %2."};
constexpr Message kPixelsPatched{"pixels", "Pixels are prepared as %1 says, but with your own %3: %2."};
constexpr Message kPixelsAsChosen{"pixels", "Pixels are prepared as you chose: %1."};
constexpr Message kPixelsAsBytes{"pixels", "The model takes the pixels as whole numbers, from 0 to 255."};

Diagnostic whyPixels(const Preprocessing& chosen, const Preprocessing& used, const Stated<Preprocessing>& stated) {
    if (!chosen.isSaid()) return note(kPixelsAsBytes);
    if (!stated.value) return note(kPixelsAsChosen, textOf(used));
    Names keys;
    for (const Option& option : changesIn(chosen, *stated.value)) keys.push_back(option.key);
    return keys.empty() ? note(kPixelsAsFiled, stated.source, textOf(used))
                        : note(kPixelsPatched, stated.source, textOf(used), joined(keys));
}

/// A model may have been exported for another size than its files name.
Preprocessing withModelsSize(Preprocessing preprocessing, const Graph& model, const Stated<Preprocessing>& stated) {
    const auto isOfFixedImages = [](const ValueInfo& input) {
        return input.shape && takesImages(input) && std::ranges::min(std::span(*input.shape).last(3)) > 0;
    };
    if (!stated.value || preprocessing.width != stated.value->width || preprocessing.height != stated.value->height ||
        std::ranges::none_of(model.inputs, isOfFixedImages))
        return preprocessing;
    preprocessing.width = preprocessing.height = 0;
    if (preprocessing.keepsProportions()) preprocessing.fit = Fit::Stretch;
    return preprocessing;
}

Feeding feedingOf(const Recipe& recipe, const Graph& model, const ModelDescription& description) {
    Feeding feeding{inPixelUnits(withModelsSize(recipe.preprocessing, model, description.pixels)), recipe.sequence,
                    description};
    feeding.whyPixels = whyPixels(recipe.preprocessing, feeding.preprocessing, description.pixels);
    if (const Path& names = recipe.task.classNames; !names.empty())
        feeding.description.classNames = {readClassNames(names), names.filename().string()};
    return feeding;
}

/// The data with labels, where only one has them.
const DataSpec& dataToTry(const Recipe& recipe, const Graph& model, Feeding feeding) {
    feeding.preprocessing.deviation = {1};
    const auto merit = [&](const DataSpec& data) {
        const Samples samples = data.empty() ? Samples() : openSamples(data, model, feeding);
        return std::pair(samples.areImages(), samples.hasLabels() || !samples.truths().each.empty());
    };
    return !recipe.evaluationData.empty() && merit(recipe.evaluationData) > merit(recipe.data) ? recipe.evaluationData
                                                                                               : recipe.data;
}

}  // namespace

RecipeData openData(const Recipe& recipe, const Graph& model, const ModelDescription& description,
                    const Context& context) {
    RecipeData opened{feedingOf(recipe, model, description)};
    const auto open = [&] {
        if (!recipe.data.empty()) opened.samples = openSamples(recipe.data, model, opened.feeding);
        if (!recipe.evaluationData.empty())
            opened.evaluation = openSamples(recipe.evaluationData, model, opened.feeding);
        return opened;
    };
    try {
        return open();
    } catch (const Error& error) {
        if (error.diagnostic().code != kPixelsUnsaidCode) throw;
        if (description.pixels.refusal) throw Error(*description.pixels.refusal);
    }
    const FoundPreset found =
        findPreset(model, dataToTry(recipe, model, opened.feeding), opened.feeding, recipe.task, context);
    opened.feeding.preprocessing = found.preprocessing;
    opened.feeding.whyPixels = found.evidence;
    return open();
}

}  // namespace equant
