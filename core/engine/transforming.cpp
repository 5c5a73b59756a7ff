#include "core/engine/transforming.h"

#include "core/base/text.h"
#include "core/engine/comparing.h"
#include "core/engine/opening.h"
#include "core/engine/step_runner.h"
#include "core/steps/recipe_checks.h"

namespace equant {
namespace {

constexpr Message kTransformChanged{"transform-changed-output",
                                    "The passes changed the float output (%1 dB), so nothing was written.",
                                    "Please report this as a fault in Equant."};
constexpr Message kImportBroke{"import-broke-model", "After its import, ONNX Runtime can no longer load the model: %1",
                               "Export it with opset 13 or later."};

std::vector<const Step*> rewritesOf(const Recipe& recipe) {
    std::vector<const Step*> rewrites = stepsOf(recipe);
    std::erase_if(rewrites, [](const Step* step) { return !step->rewrite; });
    return rewrites;
}

/// The runtime's refusal counts only if it takes the source.
void requireRunsLikeSource(const Graph& graph, const Path& source) {
    try {
        const Session result(graph, Execution::Literal);
    } catch (const Error& error) {
        try {
            const Session original(source, Execution::Literal);
        } catch (const Error&) {
            return;
        }
        throw Error(failure(kImportBroke, error.diagnostic().arguments.at(0)).in(source));
    }
}

}  // namespace

Document transformModel(const Document& document, const Recipe& recipe, const Context& context,
                        const Observer& observer) {
    Document draft = startingPoint(document, recipe);
    // Another quantizer would not know to leave such a Mul in float.
    draft.recipe.options.edit<EqualizeOptions>().addScales = false;
    const std::vector<const Step*> rewrites = rewritesOf(recipe);
    for (size_t i = 0; i < rewrites.size(); ++i) {
        const Step& step = *rewrites[i];
        const Stopwatch clock;
        const FitSamples samples(step.needsSamples(recipe) ? Corpus::of(draft, context).calibration() : Samples());
        PassReport change =
            applyRewrite(step, {draft, samples, observer}, context.nth(i, rewrites.size()).part(0, 1, step.about));
        draft.steps.push_back({.step = step.name,
                               .verdict = change.changedNodes.empty() ? Verdict::NoChange : Verdict::Applied,
                               .seconds = clock.seconds(),
                               .changed = {change.changedNodes.begin(), change.changedNodes.end()},
                               .notes = std::move(change.notes)});
    }
    return draft;
}

TransformCheck checkTransformed(const Document& document, const Recipe& recipe, const Context& context) {
    const Graph& original = *document.original;
    const Path& file = document.source.file;
    if (recipe.data.empty()) {
        requireRunsLikeSource(*document.graph, file);
        return {.findings = idleSettings(recipe, Purpose::Transform, original, {}, *document.description)};
    }
    const Samples samples = samplesToCompare(recipe, original, *document.description, context);
    Evaluation result = compareSessions(original, sessionToCompare(file, original, context.backend),
                                        Session(*document.graph, Execution::Fused, context.backend), samples, context);
    if (std::ranges::all_of(rewritesOf(recipe), &Step::isExact) && result.accuracy.worstSnrDb() < kSameFunctionDb)
        throw Error(failure(kTransformChanged, formatDecimal(result.accuracy.worstSnrDb())).in(file));
    std::ranges::copy(idleSettings(recipe, Purpose::Transform, original, samples, *document.description),
                      std::back_inserter(result.findings));
    return {result.accuracy, result.findings};
}

}  // namespace equant
