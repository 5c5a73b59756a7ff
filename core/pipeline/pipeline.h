#pragma once

#include "core/pipeline/document.h"

// The operations on a document. Each returns a new one and leaves its argument as it was, also when it throws Error or
// Cancelled. Any of them may take long, so a window calls them from a worker thread.
namespace equant {

/// Live events of a run. They come from the thread that runs it.
struct Observer {
    std::function<void(Step)> onStepStarted;
    std::function<void(const StepReport&)> onStepFinished;
    std::function<void(const PairTrial&)> onTrial;
    std::function<void(const TrainingPoint&)> onTraining;
    std::function<void(const TradeOff&)> onTradeOff;
};

/// Imports and normalizes a model, and finds its pairs. A model that cannot be quantized still opens, with a finding.
Document openModel(const Path& file, const Context& context = {});

/// Runs a recipe's steps and then its edits, starting from the original model. It measures no final accuracy.
Document runRecipe(const Document& document, const Recipe& recipe, const Context& context = {},
                   const Observer& observer = {});

/// Applies exactly the float passes that the recipe turns on, without judging them. The result has no plan.
Document transformModel(const Document& document, const Recipe& recipe, const Context& context = {},
                        const Observer& observer = {});

/// These throw the error that the operations would: a model that can only be inspected, a document that has not been
/// quantized, an output that cannot be written or that is one of the inputs.
void requireQuantizable(const Document& document);
void requirePlan(const Document& document);
void requireNoInput(const Document& document, const Path& output);

/// Applies an edit to a document that has a plan, and appends it to the recipe. Only what it changed is collected
/// again.
Document applyEdit(const Document& document, const Edit& edit, const Context& context = {},
                   const Observer& observer = {});

/// Fills in `evaluation` with one run of the quantized graph over the evaluation samples.
Document measureAccuracy(const Document& document, const Context& context = {});
/// Fills in `layerErrors`.
Document measureLayers(const Document& document, const Context& context = {});
/// Fills in `sensitivities`, for the quantizers as they stand.
Document measureSensitivity(const Document& document, const Context& context = {});
/// Fills in `splitSuggestions`.
Document suggestSplits(const Document& document, const Context& context = {});

/// Checks the target's rules, writes the model, loads it back, and fills in all of `evaluation` from that file. The
/// output appears only once all of that has succeeded.
Document exportModel(const Document& document, const Path& output, const Context& context = {});
/// The same checks and figures as an export, without keeping a file.
Document verify(const Document& document, const Context& context = {});

/// Measures any two models with the same inputs and outputs, on the recipe's data.
Evaluation compareModels(const Path& floatModel, const Path& quantizedModel, const Recipe& recipe, bool withSpeed,
                         const Context& context = {});
/// How to load the latest export in its runtime.
std::string usageOf(const Document& document);

/// A rough time for running and verifying a recipe, given DataCheck's figures.
double estimateSeconds(const Document& document, const Recipe& recipe, size_t samples, double secondsPerSample);

/// A change to the recipe that answers a finding. Run the recipe to apply it.
struct Fix {
    Diagnostic title;
    Recipe recipe;
};
std::optional<Fix> fixFor(const Diagnostic& finding, const Document& document);

}  // namespace equant
