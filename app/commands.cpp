#include "app/commands.h"

#include "app/printing.h"
#include "app/spelling/spellings.h"
#include "app/terminal.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/data/model_folder.h"
#include "core/engine/engine.h"
#include "core/graph/model_file.h"
#include "core/report/report.h"
#include "core/store/demo.h"
#include "core/store/recipe_file.h"

namespace equant::cli {
namespace {

constexpr Message kSameOutputs{"same-outputs", "Two outputs would be written to this one file.",
                               "Give each a name of its own."};

/// Calls a setting by the flag that the user typed for it.
Diagnostics spelledAsGiven(Diagnostics findings, const Request& request) {
    for (Diagnostic& finding : findings) {
        if (finding.code == kIdleSettingCode && request.flags.contains(finding.arguments[0]))
            finding.arguments[0] = request.flags.at(finding.arguments[0]);
    }
    return findings;
}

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

Document quantizeFile(const Request& request, const Context& context) {
    Document document = openModel(request.model, context.part(0, 0.02));
    requireOutputs(document, request);
    const double extrasEnd = 0.9;
    const bool hasExtras =
        !request.report.empty() || request.suggestsSplits || request.ranksQuantizers || request.suggestsFixes;
    const double runEnds = (hasExtras ? 0.85 : 1) * (stepsOf(request.recipe).size() > 1 ? extrasEnd : 0.5);
    const Context extras = context.part(runEnds, runEnds + (hasExtras ? 0.15 : 0));
    document = runRecipe(document, request.recipe, context.part(0.02, runEnds));
    document.runFindings = spelledAsGiven(document.runFindings, request);
    if (request.suggestsSplits) document = suggestSplits(document, extras.part(0, 0.2));
    if (request.suggestsFixes) document = suggestRemedies(document, extras.part(0.2, 0.5));
    if (request.ranksQuantizers && document.sensitivities.empty())
        document = measureSensitivity(document, extras.part(0.2, 0.5));
    if (!request.report.empty()) document = measureLayers(document, extras.part(0.5, 1));
    // The export comes last: once it has replaced the earlier model, nothing is left that could be cancelled.
    const Context last = context.part(runEnds + (hasExtras ? 0.15 : 0), 1);
    return request.output.empty() ? verify(document, last) : exportModel(document, request.output, last);
}

Document compareLayers(const Request& request, const Context& context) {
    Document document = showingForeign(openModel(request.model, context.part(0, 0.05)), request.other);
    requireOutputs(document, request);
    document = compareWithSource(document, request.recipe, context.part(0.05, 1));
    if (!request.report.empty())
        saveReport(
            document, request.report, {},
            extensionOf(request.report) != ".json" ? showOutputs(document, context.quiet()) : std::vector<Exhibit>());
    return document;
}

/// The float output, where it was compared: its worst signal-to-noise ratio, or its worst agreement.
std::string likenessOf(const Accuracy& accuracy) {
    if (!std::isnan(accuracy.worstSnrDb())) return fmt::format("is kept to {:.1f} dB", accuracy.worstSnrDb());
    double agreement = kUnmeasured;
    for (const OutputError& output : accuracy.outputs) {
        if (output.obstacle) return "is unmeasured";
        agreement = std::fmin(agreement, output.agreement.value_or(kUnmeasured));
    }
    return fmt::format("is the same in {:.2f}% of its values", agreement);
}

}  // namespace

int inspect(const Request& request) {
    const LoadedModel loaded = loadModel(mainModelOf(request.model));
    if (request.json) {
        printJsonText(modelAsJson(loaded.graph, totalSize(loaded.files)));
    } else {
        printModel(loaded.graph, totalSize(loaded.files));
    }
    return Done;
}

int quantize(const Request& request) {
    ProgressDisplay display;
    std::vector<double> seconds;
    const auto work = [&](const Path& model, const Path& output, const Recipe& recipe, const Context& context) {
        const Stopwatch clock;
        Request own = request;
        own.model = model;
        own.output = output;
        own.recipe = recipe;
        if (model != mainModelOf(request.model)) own.report.clear();
        Document document = quantizeFile(own, context);
        seconds.push_back(clock.seconds());
        return document;
    };
    const std::vector<Document> documents =
        forEachModel(request.model, request.output, request.recipe, shownOn(display, request.context), work);
    const Document& main = documents.back();
    Context unstoppable = request.context;
    unstoppable.stop = {};
    if (!request.report.empty())
        saveReport(main, request.report, {},
                   extensionOf(request.report) != ".json" ? showOutputs(main, unstoppable) : std::vector<Exhibit>());
    if (!request.savedRecipe.empty())
        saveRecipe(documents.size() > 1 ? request.recipe : main.recipe, request.savedRecipe);
    display.clear();

    for (size_t i = 0; i < documents.size(); ++i) {
        if (documents.size() > 1)
            fmt::print("{}== {} ==\n", i > 0 ? "\n" : "", printable(documents[i].source.file.filename().string()));
        printResult(documents[i], seconds[i]);
        if (request.suggestsSplits && documents[i].splitSuggestions.empty())
            fmt::print("No layer split was found to help.\n");
        if (request.ranksQuantizers) printSensitivities(documents[i].sensitivities);
        if (request.suggestsFixes) printRemedies(documents[i].remedies.value());
    }
    if (!request.report.empty()) fmt::print("Wrote {}\n", printable(request.report.string()));
    return std::ranges::all_of(documents, [](const Document& document) { return document.goalMet().value_or(true); })
               ? Done
               : GoalMissed;
}

int transform(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    const Document opened = openModel(request.model, context.part(0, 0.05));
    requireOutputs(opened, request);
    const Document document = transformModel(opened, request.recipe, context.part(0.05, 0.9));
    auto [accuracy, findings] = checkTransformed(document, request.recipe, context.part(0.9, 1));
    findings.insert(findings.begin(), document.modelFindings.begin(), document.modelFindings.end());
    const std::vector<Path> files = saveModel(*document.graph, request.output);
    display.clear();
    if (document.steps.empty()) fmt::print("No pass was named, so the model was only normalized.\n");
    printSteps(document.steps);
    std::erase_if(findings, [](const Diagnostic& finding) {
        return finding.severity == Severity::Note && finding.code != "inputs-fixed";
    });
    printFindings(spelledAsGiven(findings, request));
    if (accuracy) fmt::print("\nOn {} samples, the float output {}.\n", accuracy->samples, likenessOf(*accuracy));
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
    printFindings(spelledAsGiven(statistics.findings, request));
    fmt::print("Collected {} tensors on {} samples in {:.2f} s.\nWrote {}\n", statistics.tensors.size(),
               statistics.samples, seconds, printable(request.output.string()));
    return Done;
}

int compare(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    const std::optional<Document> detail = request.comparesLayers || !request.report.empty()
                                               ? std::optional(compareLayers(request, context))
                                               : std::nullopt;
    Evaluation evaluation =
        detail ? *detail->evaluation : compareModels(request.model, request.other, request.recipe, true, context);
    if (detail)
        evaluation.findings.insert(evaluation.findings.begin(), detail->runFindings.begin(), detail->runFindings.end());
    evaluation.findings = spelledAsGiven(evaluation.findings, request);
    display.clear();
    if (request.json) {
        Json json = toJson(evaluation);
        for (const char* key : {"origin", "simulated", "weightedLayers", "quantizedLayers"}) json.erase(key);
        json["task"] = taskAsJson(evaluation.accuracy);
        if (detail) json["layers"] = toJson(detail->layerErrors);
        if (detail) json["layerTimes"] = toJson(detail->layerTimes);
        json["findings"] = findingsAsJson(evaluation.findings);
        printJsonText(printJson(json));
        return Done;
    }
    fmt::print("Measured on {} samples:\n", evaluation.accuracy.samples);
    printEvaluation(evaluation);
    if (request.comparesLayers) printLayerErrors(detail->layerErrors);
    printFindings(evaluation.findings);
    fmt::print("\n{} of {} weighted layers run as integer kernels.\n", evaluation.kernels->integer,
               evaluation.kernels->integer + evaluation.kernels->inFloat.size());
    return Done;
}

int profile(const Request& request) {
    ProgressDisplay display;
    ModelProfile profile = profileModel(request.model, request.recipe, shownOn(display, request.context));
    profile.findings = spelledAsGiven(profile.findings, request);
    display.clear();
    if (request.json) {
        Json json = toJson(profile);
        json["findings"] = findingsAsJson(profile.findings);
        printJsonText(printJson(json));
    } else {
        printProfile(profile);
    }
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
