#include "core/engine/comparing.h"

#include "core/analysis/accuracy_findings.h"
#include "core/analysis/sample_check.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/engine/evaluator.h"
#include "core/engine/recipe_data.h"
#include "core/graph/model_file.h"
#include "core/passes/normalize.h"
#include "core/quant/deployment.h"
#include "core/steps/recipe_checks.h"
#include "core/tasks/recognition.h"

namespace equant {

namespace {

constexpr Message kNothingToCompareOn{"no-data", "No samples were given.", "Choose a folder of images or of arrays."};

/// Absent if importing changes nothing, or cannot be done: any two models can be compared.
std::optional<Graph> importedForm(const Graph& source) try {
    Graph imported = source;
    normalize(imported);
    return imported.nodes.size() == source.nodes.size() ? std::nullopt : std::optional(imported);
} catch (const Error&) {
    return {};
}

}  // namespace

Samples samplesToCompare(const Recipe& recipe, const Graph& model, const ModelDescription& description,
                         const Context& context) {
    if (recipe.data.empty()) throw Error(failure(kNothingToCompareOn));
    const Samples all = openData(recipe, model, description, context.part(0, 0)).samples;
    return recipe.samples > 0 ? all.shuffled(recipe.seed).splitBetweenGroups(recipe.samples).first : all;
}

Samples stepsOfData(const Recipe& recipe, const Document& document, const Context& context) {
    const Graph& model = *document.original;
    const Samples samples = samplesToCompare(recipe, model, *document.description, context);
    return samples.rollout() == nullptr
               ? samples
               : samples.steps(Session(model, Execution::Fused, context.backend), context.quiet());
}

Evaluation compareSessions(const Graph& model, const Session& exact, const Session& other, const Samples& samples,
                           const Context& context, std::shared_ptr<const Examiner> examiner) {
    Reference reference(model, samples, std::move(examiner));
    reference.fill(exact, context.part(0, 0.5));
    Evaluation evaluation{.accuracy = reference.compare(other, context.part(0.5, 1))};
    evaluation.findings = caveatsOf(evaluation.accuracy, samples.hasLabels());
    std::ranges::copy(checkSamples(samples, context.quiet()), std::back_inserter(evaluation.findings));
    return evaluation;
}

Evaluation compareModels(const Path& floatPath, const Path& quantizedPath, Recipe recipe, bool withSpeed,
                         const Context& context) {
    const Path floatModel = mainModelOf(floatPath);
    const Path quantizedModel = mainModelOf(quantizedPath);
    if (quantizedModel != quantizedPath && recipe.sequence.encoder.empty())
        recipe.sequence.encoder = fileAround(quantizedModel, kEncoderFile);
    validate(recipe);
    const LoadedModel first = loadAnyModel(floatModel);
    const LoadedModel second = loadModel(quantizedModel);
    requireLoadable(first.graph);
    requireLoadable(second.graph);
    const Deployment deployment = Deployment::ofFiles(loadTarget(recipe.target));
    const Session exact = sessionToCompare(floatModel, first.graph, deployment.backend(context.backend));
    const Session quantized = sessionToCompare(quantizedModel, second.graph, deployment.backend(context.backend));
    const ModelDescription description = describeModel(first.graph);
    const Samples samples = samplesToCompare(recipe, first.graph, description, context);

    const Recognition task = recognizeTask(first.graph, exact, samples, recipe.task, context.stop);
    const Diagnostics ofEvaluator = checkEvaluator(recipe, context);
    Evaluation evaluation = compareSessions(first.graph, exact, quantized, samples, context, task.examiner);
    if (context.evaluator) {
        const double ofFloat = callEvaluator(floatModel, context.quiet());
        evaluation.accuracy.evaluator = evaluatorFigure(ofFloat, callEvaluator(quantizedModel, context.quiet()));
    }
    for (const Diagnostics& more :
         {description.findings, task.findings, ofEvaluator,
          taskCaveatsOf(evaluation.accuracy, recipe.goal.bound(kMaxDrop).value_or(kNoticeablePoints))})
        std::ranges::copy(more, std::back_inserter(evaluation.findings));
    evaluation.runtime = deployment.runtime();
    evaluation.floatBytes = totalSize(first.files);
    evaluation.bytes = totalSize(second.files);
    std::ranges::copy(idleSettings(recipe, Purpose::Compare, first.graph, samples, description),
                      std::back_inserter(evaluation.findings));
    if (withSpeed) {
        const TimingOptions timing = deployment.timing(recipe.timing);
        const Backend timed = timing.on(context.backend);
        std::vector<Session> models{exact, quantized};
        if (!timing.suitsAnySession())
            models = {sessionToCompare(floatModel, first.graph, timed),
                      sessionToCompare(quantizedModel, second.graph, timed)};
        if (const auto imported = importedForm(first.graph))
            models.emplace(models.begin(), *imported, Execution::Fused, timed);
        evaluation.latency = measureLatency(models, first.graph, stepsToTime(samples, exact, context), recipe.timing,
                                            kTimingSeconds, context);
        if (deployment.isOnnxRuntime()) evaluation.kernels = countKernels(quantizedModel);
    }
    return evaluation;
}

}  // namespace equant
