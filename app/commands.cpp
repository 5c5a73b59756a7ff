#include "app/commands.h"

#include "app/printing.h"
#include "app/request/work.h"
#include "app/terminal.h"
#include "core/base/folder.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/engine/engine.h"
#include "core/export/ncnn_layers.h"
#include "core/graph/model_file.h"
#include "core/report/usage.h"
#include "core/spelling/spellings.h"
#include "core/store/demo.h"

namespace equant::cli {
namespace {

constexpr Message kPassesOnCheckpoint{"checkpoint-options",
                                      "A checkpoint is written as it is, so no option applies to it.",
                                      "Write it first, and then transform the model.onnx in that folder."};
constexpr Message kCheckpointNeedsFolder{"output-not-folder", "A checkpoint becomes a folder of several files.",
                                         "Give a new or an empty folder."};

Context shownOn(ProgressDisplay& display, Context context) {
    context.onProgress = [&display](const Context::Progress& progress) { display.show(progress); };
    return context;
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

ExitStatus inspect(const Request& request) {
    const LoadedModel loaded = loadAnyModel(mainModelOf(request.model));
    if (request.json) {
        printJsonText(modelAsJson(loaded.graph, totalSize(loaded.files)));
    } else {
        printModel(loaded.graph, totalSize(loaded.files));
    }
    return Done;
}

ExitStatus quantize(Request request) {
    ProgressDisplay display;
    request.warnEarly = [&display](const Diagnostic& finding) {
        display.clear();
        say(fmt::format("warning: {}\n", printable(finding.text())));
    };
    const std::vector<Quantized> results = quantizeAll(request, shownOn(display, request.context));
    display.clear();
    ExitStatus status = Done;
    for (const auto& [document, seconds] : results) {
        if (results.size() > 1)
            fmt::print("{}== {} ==\n", &document != &results[0].document ? "\n" : "",
                       printable(document.source.file.filename().string()));
        printResult(document, seconds);
        if (request.suggestsSplits && document.splitSuggestions.empty())
            fmt::print("No layer split was found to help.\n");
        if (request.ranksQuantizers) printSensitivities(document.sensitivities);
        if (request.suggestsFixes) printRemedies(document.remedies.value());
        if (document.goalMet() == false) status = GoalMissed;
    }
    if (!request.report.empty()) fmt::print("Wrote {}\n", printable(request.report.string()));
    if (const Document& main = results.back().document; !main.exportedFiles.empty() && results.size() == 1) {
        if (!main.target.usage.empty()) fmt::print("\nTo load it:\n");
        for (const std::string& line : splitLines(usageOf(main))) fmt::print("  {}\n", printable(line));
    }
    return status;
}

ExitStatus transform(const Request& request) {
    ProgressDisplay display;
    const Context context = shownOn(display, request.context);
    RunFiles planned = filesOf(request);
    planned.writesModel(request.output);
    planned.requireApart();
    const Document opened = openModel(request.model, context.part(0, 0.05));
    const Document document = transformModel(opened, request.recipe, context.part(0.05, 0.9));
    auto [accuracy, findings] = checkTransformed(document, request.recipe, context.part(0.9, 1));
    findings.insert(findings.begin(), document.modelFindings.begin(), document.modelFindings.end());
    Delivery delivery;
    const std::vector<Path> files = saveModel(*document.graph, delivery.draftOf(request.output));
    delivery.commit();
    display.clear();
    if (document.steps.empty()) fmt::print("No pass was named, so the model was only normalized.\n");
    printSteps(document.steps);
    std::erase_if(findings, [](const Diagnostic& finding) {
        return finding.severity == Severity::Note && !isOneOf(finding.code, {"inputs-fixed", "pixels"});
    });
    printFindings(spelledAsGiven(findings, request));
    if (accuracy) fmt::print("\nOn {} samples, the float output {}.\n", accuracy->samples, likenessOf(*accuracy));
    for (const Path& file : files)
        fmt::print("Wrote {}\n", printable((request.output.parent_path() / file.filename()).string()));
    return Done;
}

ExitStatus convert(const Request& request) {
    if (request.recipe != Recipe() && !(request.flags.empty() && request.recipeFile.empty()))
        throw Error(failure(kPassesOnCheckpoint).in(request.model));
    if (extensionOf(request.output) == ".onnx" || isFile(request.output) ||
        (isFolder(request.output) && !std::filesystem::is_empty(request.output)))
        throw Error(failure(kCheckpointNeedsFolder).in(request.output));
    Delivery delivery;
    const std::vector<Path> files =
        convertCheckpoint(mainModelOf(request.model).parent_path(), request.output, delivery);
    delivery.commit();
    for (const Path& file : files) fmt::print("Wrote {}\n", printable(file.string()));
    return Done;
}

ExitStatus collect(const Request& request) {
    ProgressDisplay display;
    const Collected collected = collectFor(request, shownOn(display, request.context));
    display.clear();
    printFindings(collected.findings);
    fmt::print("Collected {} tensors on {} samples in {:.2f} s.\nWrote {}\n", collected.tensors, collected.samples,
               collected.seconds, printable(request.output.string()));
    return Done;
}

ExitStatus compare(const Request& request) {
    ProgressDisplay display;
    const Comparison comparison = comparisonFor(request, shownOn(display, request.context));
    display.clear();
    const Evaluation& evaluation = comparison.evaluation;
    const ExitStatus status = evaluation.goalMet == false ? GoalMissed : Done;
    if (request.json) {
        printJsonText(printJson(jsonOf(comparison)));
        return status;
    }
    fmt::print("Measured on {} samples:\n", evaluation.accuracy.samples);
    printEvaluation(evaluation);
    if (request.comparesLayers) printLayerErrors(comparison.detail->layerErrors);
    printFindings(evaluation.findings);
    if (const auto& kernels = evaluation.kernels)
        fmt::print("\n{} of {} weighted layers run as integer kernels.\n", kernels->integer,
                   kernels->integer + kernels->inFloat.size());
    if (evaluation.goalMet) fmt::print("The goal was {}.\n", *evaluation.goalMet ? "met" : "missed");
    return status;
}

ExitStatus profile(const Request& request) {
    ProgressDisplay display;
    const ModelProfile profile = profileFor(request, shownOn(display, request.context));
    display.clear();
    if (request.json) {
        printJsonText(printJson(jsonOf(profile)));
    } else {
        printProfile(profile);
    }
    return Done;
}

ExitStatus rekeyNcnnTable(const Request& request) {
    RunFiles files = filesOf(request);
    for (const Path& input : {request.other, request.ncnnLayers, request.ncnnWeights}) files.reads(input);
    files.writes(request.output);
    files.requireApart();
    const RenamedTable table = tableForPnnx({request.model, request.other, request.ncnnLayers, request.ncnnWeights});
    writeFile(request.output, table.text);
    printFindings(table.findings);
    fmt::print("Wrote {}, with {} layers.\n", printable(request.output.string()), table.layers);
    return Done;
}

ExitStatus demo(Request request) {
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

}  // namespace

ExitStatus runCommand(const Request& request) {
    if (request.command == "collect") return collect(request);
    if (request.command == "inspect") return inspect(request);
    if (request.command == "transform")
        return isSafetensors(mainModelOf(request.model)) ? convert(request) : transform(request);
    if (request.command == "compare") return compare(request);
    if (request.command == "profile") return profile(request);
    if (request.command == kNcnnTableCommand) return rekeyNcnnTable(request);
    return request.command == "demo" ? demo(request) : quantize(request);
}

}  // namespace equant::cli
