#include "app/commands.h"

#include "app/printing.h"
#include "app/terminal.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/pipeline/demo.h"
#include "core/pipeline/pipeline.h"
#include "core/pipeline/report.h"

namespace equant::cli {
namespace {

constexpr Message kSameOutputs{"same-outputs", "Two outputs would be written to this one file.",
                               "Give each a name of its own."};
constexpr Message kTransformChanged{"transform-changed-output",
                                    "The passes changed the float output (%1 dB), so nothing was written.",
                                    "Please report this as a fault in Equant."};

constexpr double kUnchangedDb = 60;

Context shownOn(ProgressDisplay& display, Context context) {
    context.onProgress = [&display](const Context::Progress& progress) { display.show(progress); };
    return context;
}

void requireOutputs(Document document, const Request& request) {
    document.recipe = request.recipe;
    // Only --save-recipe may replace the recipe that was read, which is how one is updated.
    if (!isSameFile(request.recipeFile, request.savedRecipe)) document.source.files.push_back(request.recipeFile);
    std::set<Path> seen;
    for (const Path& output : {request.output, request.report, request.savedRecipe}) {
        if (output.empty()) continue;
        requireNoInput(document, output);
        if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(output))).second)
            throw Error(failure(kSameOutputs).in(output));
    }
}

Samples samplesOf(const Recipe& recipe, const Graph& graph) {
    recipe.validate();
    const Samples all(recipe.data, recipe.preprocessing, graph);
    return recipe.samples > 0 ? all.shuffled(recipe.seed).first(recipe.samples) : all;
}

}  // namespace

int inspect(const Request& request) {
    const LoadedModel loaded = loadModel(request.model);
    if (request.json) {
        fmt::print("{}", modelAsJson(loaded.graph, totalSize(loaded.files)));
    } else {
        printModel(loaded.graph, totalSize(loaded.files));
    }
    return Done;
}

int quantize(const Request& request) {
    const Stopwatch clock;
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    Document document = openModel(request.model, context.part(0, 0.02));
    requireOutputs(document, request);
    const double exportEnds = request.report.empty() && !request.suggestsSplits && !request.ranksQuantizers ? 1 : 0.85;
    const double runEnds = exportEnds * (request.recipe.runs(Step::Equalize) ? 0.9 : 0.5);
    document = runRecipe(document, request.recipe, context.part(0.02, runEnds));
    document = request.output.empty() ? verify(document, context.part(runEnds, exportEnds))
                                      : exportModel(document, request.output, context.part(runEnds, exportEnds));
    if (request.suggestsSplits) document = suggestSplits(document, context.part(exportEnds, 0.88));
    if (request.ranksQuantizers && document.sensitivities.empty())
        document = measureSensitivity(document, context.part(0.88, 0.92));
    if (!request.report.empty()) saveReport(measureLayers(document, context.part(0.92, 1)), request.report);
    if (!request.savedRecipe.empty()) saveRecipe(document.recipe, request.savedRecipe);
    display.clear();
    printResult(document, clock.seconds());
    if (request.suggestsSplits && document.splitSuggestions.empty()) fmt::print("No layer split was found to help.\n");
    if (request.ranksQuantizers) printSensitivities(document.sensitivities);
    if (!request.report.empty()) fmt::print("Wrote {}\n", printable(request.report.string()));
    return document.goalMet().value_or(true) ? Done : GoalMissed;
}

int transform(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    const Document opened = openModel(request.model, context.part(0, 0.05));
    requireOutputs(opened, request);
    const Document document = transformModel(opened, request.recipe, context.part(0.05, 0.9));
    std::optional<Accuracy> accuracy;
    if (!request.recipe.data.empty()) {
        const Reference reference(Session(request.model), document.graph->outputNames(),
                                  samplesOf(request.recipe, *document.graph), context.part(0.9, 0.95));
        accuracy = reference.compare(Session(*document.graph), context.part(0.95, 1));
        const bool isExact = !request.recipe.runs(Step::CleanChannels) && !request.recipe.runs(Step::AbsorbBias);
        if (isExact && accuracy->worstSnrDb() < kUnchangedDb)
            throw Error(failure(kTransformChanged, formatDecimal(accuracy->worstSnrDb())).in(request.model));
    }
    const std::vector<Path> files = saveModel(*document.graph, request.output);
    display.clear();
    if (document.steps.empty()) fmt::print("No pass was named, so the model was only normalized.\n");
    printSteps(document.steps);
    if (accuracy)
        fmt::print("\nOn {} samples, the float output is kept to {:.1f} dB.\n", accuracy->samples,
                   accuracy->worstSnrDb());
    for (const Path& file : files) fmt::print("Wrote {}\n", printable(file.string()));
    return Done;
}

int collect(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    const Document document = openModel(request.model, context.part(0, 0.05));
    requireOutputs(document, request);
    const Stopwatch clock;
    const SavedStatistics statistics =
        collectStatistics(document, request.recipe, request.shard, context.part(0.05, 1));
    const double seconds = clock.seconds();
    saveStatistics(statistics, request.output);
    display.clear();
    fmt::print("Collected {} tensors on {} samples in {:.2f} s.\nWrote {}\n", statistics.tensors.size(),
               statistics.samples, seconds, printable(request.output.string()));
    return Done;
}

int compare(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    const LoadedModel first = loadModel(request.model);
    const uint64_t otherBytes = totalSize(loadModel(request.other).files);
    const Session floatModel(request.model);
    const Session quantized(request.other);
    const Reference reference(floatModel, first.graph.outputNames(), samplesOf(request.recipe, first.graph),
                              context.part(0, 0.5));
    const Evaluation evaluation{
        .accuracy = reference.compare(quantized, context.part(0.5, 1)),
        .floatBytes = totalSize(first.files),
        .bytes = otherBytes,
        .latency = measureLatency(floatModel, quantized, reference.samples().batch(0).feed, context),
        .kernels = countKernels(request.other)};
    display.clear();
    if (request.json) {
        Json json = toJson(evaluation);
        for (const char* key : {"origin", "simulated", "weightedLayers", "quantizedLayers", "findings"})
            json.erase(key);
        fmt::print("{}", printJson(json));
        return Done;
    }
    fmt::print("Measured on {} samples:\n", evaluation.accuracy.samples);
    printEvaluation(evaluation);
    fmt::print("\n{} of {} weighted layers run as integer kernels.\n", evaluation.kernels->integer,
               evaluation.kernels->integer + evaluation.kernels->inFloat.size());
    return Done;
}

int demo(Request request) {
    const Demo unpacked = unpackDemo();
    request.model = unpacked.model;
    request.recipe = unpacked.recipe;
    fmt::print(
        "The demo quantizes a small classifier of Fashion-MNIST images (by Zalando Research). It is the same as:\n  "
        "{}\n\n",
        commandLine(request.recipe, request.model, request.output.empty() ? "OUT.onnx" : request.output, {}));
    std::fflush(stdout);
    return quantize(request);
}

}  // namespace equant::cli
