#include "core/api/equant/equant.h"

#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/data/samples/spool.h"
#include "core/engine/engine.h"
#include "core/engine/packing.h"
#include "core/goals/ruling.h"
#include "core/report/report.h"
#include "core/steps/recipe_checks.h"
#include "core/store/recipe_file.h"

namespace equant {
namespace {

constexpr Message kNoOutputNamed{"cannot-write", "The output has no name."};

Recipe recipeOf(const Path& model, const Options& options) {
    Recipe recipe = parseRecipe(options.recipe.empty() ? "{}" : options.recipe, usualRecipeFor(model));
    if (!options.data.empty()) recipe.data = {.path = options.data, .labels = recipe.data.labels};
    if (!options.labels.empty()) recipe.data.labels = options.labels;
    if (!options.preprocess.empty()) recipe.preprocessing = preprocessingPreset(options.preprocess);
    if (options.minSnrDb) recipe.goal.set(kMinSnr, options.minSnrDb);
    if (options.maxDropPoints) recipe.goal.set(kMaxDrop, options.maxDropPoints);
    if (options.timeLimitSeconds) recipe.goal.timeLimit = options.timeLimitSeconds;
    validate(recipe);
    return recipe;
}

Path spooled(const BatchSource& source, const Path& model, const Path& folder) {
    constexpr std::array kTypes{DataType::Float, DataType::Float16, DataType::Double, DataType::UInt8,
                                DataType::Int8,  DataType::Int32,   DataType::Int64,  DataType::Bool};
    Spool spool(loadAnyModel(mainModelOf(model)).graph.inputs, folder);
    for (std::vector<Array> arrays = source(); !arrays.empty(); arrays = source()) {
        NamedArrays batch;
        for (const Array& array : arrays) {
            const DataType type = kTypes.at(size_t(array.type));
            const std::string_view bytes(static_cast<const char*>(array.values), byteCount(type, array.shape));
            batch.emplace_back(array.name, Tensor(type, array.shape, {nullptr, bytes}));
        }
        spool.add(batch);
    }
    return spool.finish();
}

Context contextOf(const Options& options, const Hooks& hooks) {
    Context context;
    if (hooks.evaluator)
        context.evaluator = [&hooks](const Path& model, const std::stop_token&) { return hooks.evaluator(model); };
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

std::optional<TaskFigure> taskFigureOf(const Accuracy& accuracy) {
    if (accuracy.figures().empty()) return {};
    Figure figure = accuracy.figures()[0];
    figure.interval.resize(2, NAN);
    return TaskFigure{accuracy.task ? accuracy.task->name : "",
                      figure.metric,
                      figure.ofFloat,
                      figure.quantized,
                      figure.interval[0],
                      figure.interval[1],
                      accuracy.evaluator || accuracy.task->isLabelled};
}

TaskReport resultOf(const Evaluation& evaluation) {
    const Accuracy& accuracy = evaluation.accuracy;
    return {{.samples = accuracy.samples,
             .snrDb = accuracy.worstSnrDb(),
             .floatTop1Percent = accuracy.floatTop1,
             .top1Percent = accuracy.top1,
             .agreementPercent = accuracy.agreement,
             .floatBytes = evaluation.floatBytes,
             .bytes = evaluation.bytes},
            taskFigureOf(accuracy)};
}

Document quantizeFile(Delivery& delivery, const Path& model, const Path& output, const Recipe& recipe,
                      const Context& context) {
    const Document document = openModel(model, context.part(0, 0.02));
    const double runEnds = recipe.preset == Preset::Fast ? 0.5 : 0.9;
    return draftExport(runRecipe(document, recipe, context.part(0.02, runEnds)), output, delivery,
                       context.part(runEnds, 1));
}

/// No exception type of the core may cross the library's border.
TaskReport guarded(const Path& model, const Options& options, const Hooks& hooks,
                   const std::function<TaskReport(const Recipe&, const Context&)>& work) {
    try {
        Recipe recipe = recipeOf(model, options);
        std::optional<ScratchFolder> scratch;
        if (hooks.data || hooks.evaluationData) scratch.emplace();
        if (hooks.data)
            recipe.data = {.path = spooled(hooks.data, model, scratch->path() / "data"), .labels = recipe.data.labels};
        if (hooks.evaluationData)
            recipe.evaluationData = {.path = spooled(hooks.evaluationData, model, scratch->path() / "evaluation"),
                                     .labels = recipe.evaluationData.labels};
        return work(recipe, contextOf(options, hooks));
    } catch (const Cancelled& cancelled) {
        throw Failure("cancelled", cancelled.what());
    } catch (const std::exception& error) {
        const Diagnostic diagnostic = diagnose(error);
        throw Failure(diagnostic.code, diagnostic.text());
    }
}

}  // namespace

Result quantize(const Path& model, const Path& output, const Options& options) {
    return quantize(model, output, options, {});
}

Result compare(const Path& floatModel, const Path& quantizedModel, const Options& options) {
    return compare(floatModel, quantizedModel, options, {});
}

TaskReport quantize(const Path& model, const Path& output, const Options& options, const Hooks& hooks) {
    return guarded(model, options, hooks, [&](const Recipe& recipe, const Context& context) {
        if (output.empty()) throw Error(failure(kNoOutputNamed));
        Delivery delivery;
        const std::vector<Document> documents =
            forEachModel(model, output, recipe, RunFiles(recipe), delivery, resumingBeside(output, context),
                         std::bind_front(quantizeFile, std::ref(delivery)));
        delivery.commit();
        const Document& document = documents.back();
        TaskReport result = resultOf(*document.evaluation);
        result.goalMet = document.goalMet();
        for (const Document& each : documents) {
            result.files.insert(result.files.begin(), each.exportedFiles.begin(), each.exportedFiles.end());
            if (each.goalMet() == false) result.goalMet = false;
        }
        result.warnings = warningsAmong(document.findings());
        result.json = jsonReport(document);
        return result;
    });
}

TaskReport compare(const Path& floatModel, const Path& quantizedModel, const Options& options, const Hooks& hooks) {
    return guarded(floatModel, options, hooks, [&](const Recipe& recipe, const Context& context) {
        const Evaluation evaluation = compareModels(floatModel, quantizedModel, recipe, false, context);
        const Accuracy& accuracy = evaluation.accuracy;
        TaskReport result = resultOf(evaluation);
        result.warnings = warningsAmong(evaluation.findings);
        if (!recipe.goal.bounds.empty()) result.goalMet = ruleOn(accuracy, recipe.goal).isMet();
        result.json = printJson({{"accuracy", toJson(accuracy)}, {"task", taskAsJson(accuracy)}});
        return result;
    });
}

std::string libraryVersion() { return std::string(version()); }

}  // namespace equant
