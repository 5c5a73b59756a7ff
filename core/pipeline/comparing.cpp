#include "core/analysis/accuracy_findings.h"
#include "core/analysis/sample_check.h"
#include "core/graph/model_file.h"
#include "core/pipeline/pipeline.h"

namespace equant {

Evaluation compareModels(const Path& floatModel, const Path& quantizedModel, const Recipe& recipe, bool withSpeed,
                         const Context& context) {
    recipe.validate();
    const LoadedModel first = loadModel(floatModel);
    const LoadedModel second = loadModel(quantizedModel);
    requireLoadable(first.graph);
    requireLoadable(second.graph);
    const Session exact = sessionToCompare(floatModel, first.graph);
    const Session quantized = sessionToCompare(quantizedModel, second.graph);
    Samples samples(recipe.data, recipe.preprocessing, first.graph);
    if (recipe.samples > 0) samples = samples.shuffled(recipe.seed).first(recipe.samples);

    Reference reference(first.graph, samples);
    reference.fill(exact, context.part(0, 0.5));
    Evaluation evaluation{.accuracy = reference.compare(quantized, context.part(0.5, 1)),
                          .floatBytes = totalSize(first.files),
                          .bytes = totalSize(second.files)};
    evaluation.findings = caveatsOf(evaluation.accuracy, samples.hasLabels());
    std::ranges::copy(checkSamples(samples, context.quiet()), std::back_inserter(evaluation.findings));
    if (withSpeed) {
        evaluation.latency = measureLatency(exact, quantized, samples.batch(0).feed, context);
        evaluation.kernels = countKernels(quantizedModel);
    }
    return evaluation;
}

}  // namespace equant
