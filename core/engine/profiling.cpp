#include "core/engine/profiling.h"

#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/engine/comparing.h"
#include "core/engine/corpus.h"
#include "core/graph/model_file.h"
#include "core/platform/cpu.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/speed/rewrite.h"
#include "core/steps/recipe_checks.h"

namespace equant {
namespace {

constexpr Message kProfiling{"profiling", "Timing each layer"};
constexpr Message kTargetNotTimed{"target-not-timed", "The target '%1' cannot be timed on this computer.",
                                  "Time the export on its own device."};

/// A user who asks for a profile waits for it, and a longer one is no steadier.
constexpr double kProfileSeconds = 1;

}  // namespace

ModelProfile profileModel(const Path& fileOrFolder, const Recipe& recipe, const Context& context) {
    const Path file = mainModelOf(fileOrFolder);
    validate(recipe);
    context.part(0, 1, kProfiling).check();
    const Graph graph = loadAnyModel(file).graph;
    requireLoadable(graph);
    const ModelDescription description = describeModel(graph);
    const Samples samples = recipe.data.empty() ? Samples() : samplesToCompare(recipe, graph, description, context);

    const TimingOptions timing = Deployment::ofFiles(loadTarget(recipe.target)).timing(recipe.timing);
    return blaming(file, [&] {
        const Session model = sessionToCompare(file, graph, timing.on(context.backend));
        const Feed feed =
            timingFeed(graph, samples.empty() ? Feed() : stepsToTime(samples, model, context)[0], recipe.timing);
        return ModelProfile{timing.on(context.backend).runtime,
                            cpuName(),
                            recipe.timing.threads,
                            shapesOf(graph, feed),
                            timeInTurn({model}, feed, 3, kProfileSeconds / 2, context)[0].ms(),
                            profileLayers(graph, graph, feed, timing, kProfileSeconds, context),
                            idleSettings(recipe, Purpose::Compare, graph, samples, description)};
    });
}

Document measureTimes(const Document& document, const Context& context) {
    requirePlan(document);
    const Deployment deployment(document.target);
    if (!deployment.isReal()) throw Error(failure(kTargetNotTimed, document.target.name));
    Document result = document;
    const TimingOptions timing = deployment.timing(document.recipe.timing);
    const Feed feed = timingFeed(*document.graph, Corpus::of(result, context).timedSteps(context)[0], timing);
    const auto inFloat = profileLayers(*document.original, *document.original, feed, timing, kProfileSeconds,
                                       context.part(0, 0.5, kProfiling));
    const Graph exported = lowerForExport(*document.graph, *document.plan, document.target);
    result.layerTimes = sideBySide(inFloat, profileLayers(exported, *document.graph, feed, timing, kProfileSeconds,
                                                          context.part(0.5, 1, kProfiling)));
    return result;
}

}  // namespace equant
