#include "core/passes/split_layers.h"

#include "core/steps/option_group.h"
#include "core/steps/step.h"

namespace equant {
namespace {

PassReport splitNamedLayers(Graph& graph, const Recipe& recipe) {
    return splitLayers(graph, recipe.options.get<SplitOptions>(), recipe.seed);
}

}  // namespace

Step splitLayersStep() {
    return {.name = kSplitLayersStep,
            .about = Message{"step-split-layers", "Split layers",
                             "Runs the named layers as two halves, which halves their largest weights."},
            .cost = 4,
            .options = optionGroupOf<SplitOptions>(),
            .isUsual = [](const Recipe&) { return true; },
            .insists =
                [](const Recipe& recipe) {
                    return recipe.options.get<SplitOptions>().nodes.empty() ? std::optional(false) : std::nullopt;
                },
            .needsWholeModel = true,
            .check =
                [](const Document& document) {
                    Graph probe = *document.graph;
                    splitNamedLayers(probe, document.recipe);
                },
            .isJudged = false,
            .rewrite = [](Graph& graph, const StepWork& work,
                          const Context&) { return splitNamedLayers(graph, work.draft.recipe); },
            .needsSamples = [](const Recipe&) { return false; }};
}

}  // namespace equant
