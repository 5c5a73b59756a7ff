#include "app/request/work.h"

#include "core/data/description/model_folder.h"
#include "core/engine/engine.h"
#include "core/engine/packing.h"
#include "core/export/operator_support.h"
#include "core/goals/ruling.h"
#include "core/report/report.h"
#include "core/runtime/runtime.h"
#include "core/store/recipe_file.h"

#include <utility>

namespace equant::cli {
namespace {

std::vector<Exhibit> exhibitsFor(const Document& document, const Request& request, const Context& context) {
    return request.report.empty() || extensionOf(request.report) == ".json" ? std::vector<Exhibit>()
                                                                            : showOutputs(document, context);
}

Document quantizeFile(const Request& request, Delivery& delivery, const Context& context) {
    Document document = openModel(request.model, context.part(0, 0.02));
    for (const Diagnostic& finding : checkOperators(*document.original, loadTarget(request.recipe.target))) {
        if (finding.severity != Severity::Note) request.warnEarly(finding);
    }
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
    const Context last = context.part(runEnds + (hasExtras ? 0.15 : 0), 1);
    return request.output.empty() ? verify(document, last) : draftExport(document, request.output, delivery, last);
}

Document compareLayers(const Request& request, const Context& context) {
    RunFiles files = filesOf(request);
    files.readsModel(mainModelOf(request.other));
    files.requireApart();
    Document document = showingForeign(openModel(request.model, context.part(0, 0.05)), request.other);
    document = compareWithSource(document, request.recipe, context.part(0.05, 1));
    if (!request.report.empty())
        writeFile(request.report,
                  reportFor(document, request.report, {}, exhibitsFor(document, request, context.quiet())));
    return document;
}

}  // namespace

void startProvider(Request& request) {
    Backend& backend = request.context.backend;
    if (!request.provider.empty()) backend.provider = runtimes().at(backend.runtime).startProvider(request.provider);
}

Diagnostics spelledAsGiven(Diagnostics findings, const Request& request) {
    for (Diagnostic& finding : findings) {
        if (finding.code == kIdleSettingCode && request.flags.contains(finding.arguments[0]))
            finding.arguments[0] = request.flags.at(finding.arguments[0]);
    }
    return findings;
}

RunFiles filesOf(const Request& request) {
    RunFiles files(request.recipe);
    files.readsModel(mainModelOf(request.model));
    // Only --save-recipe may replace the recipe that was read, which is how one is updated.
    if (!isSameFile(request.recipeFile, request.savedRecipe)) files.reads(request.recipeFile);
    files.writes(request.report);
    files.writes(request.savedRecipe);
    return files;
}

std::vector<Quantized> quantizeAll(const Request& request, const Context& context) {
    Delivery delivery;
    std::vector<double> seconds;
    std::vector<Exhibit> exhibits;
    const auto work = [&](const Path& model, const Path& output, const Recipe& recipe, const Context& part) {
        const Stopwatch clock;
        Request own = request;
        own.model = model;
        own.output = output;
        own.recipe = recipe;
        if (model != mainModelOf(request.model)) own.report.clear();
        Document document = quantizeFile(own, delivery, resumingBeside(request.output, part));
        seconds.push_back(clock.seconds());
        exhibits = exhibitsFor(document, own, part.quiet());
        return document;
    };
    const std::vector<Document> documents =
        forEachModel(request.model, request.output, request.recipe, filesOf(request), delivery, context, work);
    const Document& main = documents.back();
    if (!request.report.empty())
        writeFile(delivery.draftOf(request.report), reportFor(main, request.report, {}, exhibits));
    if (!request.savedRecipe.empty())
        writeFile(delivery.draftOf(request.savedRecipe),
                  recipeTextFor(documents.size() > 1 ? request.recipe : main.recipe, request.savedRecipe));
    delivery.commit();
    std::vector<Quantized> results;
    for (size_t i = 0; i < documents.size(); ++i) results.push_back({documents[i], seconds[i]});
    return results;
}

Comparison comparisonFor(const Request& request, const Context& context) {
    Comparison result;
    if (request.comparesLayers || !request.report.empty()) result.detail = compareLayers(request, context);
    result.evaluation = result.detail ? *result.detail->evaluation
                                      : compareModels(request.model, request.other, request.recipe, true, context);
    Diagnostics& findings = result.evaluation.findings;
    if (result.detail)
        findings.insert(findings.begin(), result.detail->runFindings.begin(), result.detail->runFindings.end());
    findings = spelledAsGiven(findings, request);
    if (!request.recipe.goal.bounds.empty()) {
        const Ruling ruling = ruleOn(result.evaluation.accuracy, request.recipe.goal);
        result.evaluation.goalMet = ruling.isMet();
        findings.insert(findings.begin(), ruling.reasons.begin(), ruling.reasons.end());
    }
    return result;
}

ModelProfile profileFor(const Request& request, const Context& context) {
    ModelProfile profile = profileModel(request.model, request.recipe, context);
    profile.findings = spelledAsGiven(profile.findings, request);
    return profile;
}

Collected collectFor(const Request& request, const Context& context) {
    RunFiles files = filesOf(request);
    files.writes(request.output);
    files.requireApart();
    const Document document = openModel(request.model, context.part(0, 0.05));
    const Stopwatch clock;
    const SavedStatistics statistics =
        collectStatistics(document, request.recipe, request.shard, context.part(0.05, 1));
    const double seconds = clock.seconds();
    saveStatistics(statistics, request.output);
    return {statistics.tensors.size(), statistics.samples, seconds, spelledAsGiven(statistics.findings, request)};
}

Json jsonOf(const Comparison& comparison) {
    Json json = toJson(comparison.evaluation);
    for (const char* key : {"origin", "simulated", "weightedLayers", "quantizedLayers", "inputShapes"}) json.erase(key);
    json["task"] = taskAsJson(comparison.evaluation.accuracy);
    if (comparison.detail) json["layers"] = toJson(comparison.detail->layerErrors);
    if (comparison.detail) json["layerTimes"] = toJson(comparison.detail->layerTimes);
    json["findings"] = findingsAsJson(comparison.evaluation.findings);
    return json;
}

Json jsonOf(const ModelProfile& profile) {
    Json json = toJson(profile);
    json["findings"] = findingsAsJson(profile.findings);
    return json;
}

}  // namespace equant::cli
