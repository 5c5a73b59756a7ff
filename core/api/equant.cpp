#include "core/api/equant/equant.h"

#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/engine/engine.h"
#include "core/report/report.h"
#include "core/steps/recipe_checks.h"
#include "core/store/recipe_file.h"

namespace equant {
namespace {

Recipe recipeOf(const Options& options) {
    Recipe recipe = options.recipe.empty() ? Recipe() : parseRecipe(options.recipe);
    if (!options.data.empty()) recipe.data = {.path = options.data, .labels = recipe.data.labels};
    if (!options.labels.empty()) recipe.data.labels = options.labels;
    if (!options.preprocess.empty()) recipe.preprocessing = preprocessingPreset(options.preprocess);
    if (options.minSnrDb) recipe.goal.set(kMinSnr, options.minSnrDb);
    if (options.maxDropPoints) recipe.goal.set(kMaxDrop, options.maxDropPoints);
    if (options.timeLimitSeconds) recipe.goal.timeLimit = options.timeLimitSeconds;
    validate(recipe);
    return recipe;
}

Context contextOf(const Options& options) {
    Context context;
    context.threads = options.threads;
    if (!options.onProgress) return context;
    std::stop_source source;
    context.stop = source.get_token();
    context.onProgress = [source, &options](const Context::Progress& progress) mutable {
        if (!options.onProgress(progress.fraction, progress.activity)) source.request_stop();
    };
    return context;
}

Names warningsAmong(const Diagnostics& findings) {
    Names texts;
    for (const Diagnostic& finding : findings) {
        if (finding.severity != Severity::Note) texts.push_back(finding.text());
    }
    return texts;
}

Result resultOf(const Evaluation& evaluation) {
    const Accuracy& accuracy = evaluation.accuracy;
    return {.samples = accuracy.samples,
            .snrDb = accuracy.worstSnrDb(),
            .floatTop1Percent = accuracy.floatTop1,
            .top1Percent = accuracy.top1,
            .agreementPercent = accuracy.agreement,
            .floatBytes = evaluation.floatBytes,
            .bytes = evaluation.bytes};
}

/// No exception type of the core may cross the library's border.
Result guarded(const Options& options, const std::function<Result(const Recipe&, const Context&)>& work) {
    try {
        return work(recipeOf(options), contextOf(options));
    } catch (const Cancelled& cancelled) {
        throw Failure("cancelled", cancelled.what());
    } catch (const std::exception& error) {
        const Diagnostic diagnostic = diagnose(error);
        throw Failure(diagnostic.code, diagnostic.text());
    }
}

}  // namespace

Result v1::quantize(const Path& model, const Path& output, const Options& options) {
    return guarded(options, [&](const Recipe& recipe, const Context& context) {
        Document document = openModel(model, context.part(0, 0.02));
        document.recipe = recipe;
        requireNoInput(document, output);
        const double runEnds = recipe.preset == Preset::Fast ? 0.5 : 0.9;
        document = runRecipe(document, recipe, context.part(0.02, runEnds));
        document = exportModel(document, output, context.part(runEnds, 1));

        Result result = resultOf(*document.evaluation);
        result.goalMet = document.goalMet();
        result.files = document.exportedFiles;
        result.warnings = warningsAmong(document.findings());
        result.json = jsonReport(document);
        return result;
    });
}

Result v1::compare(const Path& floatModel, const Path& quantizedModel, const Options& options) {
    return guarded(options, [&](const Recipe& recipe, const Context& context) {
        const Evaluation evaluation = compareModels(floatModel, quantizedModel, recipe, false, context);
        const Accuracy& accuracy = evaluation.accuracy;
        Result result = resultOf(evaluation);
        result.warnings = warningsAmong(evaluation.findings);
        if (recipe.goal.isSet()) result.goalMet = recipe.goal.isMetBy(accuracy);
        result.json = printJson({{"accuracy", toJson(accuracy)}});
        return result;
    });
}

std::string v1::libraryVersion() { return std::string(version()); }

}  // namespace equant
