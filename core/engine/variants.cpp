#include "core/engine/variants.h"

#include <utility>
#include "core/base/text.h"
#include "core/base/time_limit.h"
#include "core/engine/branches.h"
#include "core/engine/corpus.h"
#include "core/engine/step_runner.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"
#include "core/quant/deployment.h"
#include "core/speed/rewrite.h"
#include "core/steps/drafting.h"

namespace equant {
namespace {

#ifdef __aarch64__
constexpr std::string_view kProcessor = "arm";
#else
constexpr std::string_view kProcessor = "x86";
#endif

/// The original graph, with quantized weights and nothing else.
void dropRepairs(Document& draft, const Context& context) {
    draft.graph = draft.original;
    draft.statistics = draft.originalStatistics;
    const Recipe recipe = draft.recipe;
    draft.recipe.weights = recipe.startingWeights();
    draft.recipe.activations = Precision::Float;
    planAfresh(draft, draft.corpus->parts(context).fit, context);
    draft.recipe = recipe;
    for (PairInfo& pair : draft.pairs) pair.scales.clear();
}

}  // namespace

bool isTimedHere(const Document& document) {
    const Precision activations = document.recipe.activations.value_or(Precision::Int8);
    // Other widths have no kernels here, so they are meant for other hardware.
    const bool hasKernels = activations == Precision::Int8 || !document.recipe.hasRanges();
    return hasKernels && Deployment(document.target).isReal() && isOneOf(document.target.processor, {"", kProcessor});
}

void assign(Document& draft, const Assignment& assignment, const Context& context) {
    if (assignment.dropsRepairs) dropRepairs(draft, context);
    draft.plan = widenerFor(draft).widened(*draft.plan, assignment.widenings);
    draft.plan->rewrites = assignment.rewrites;
    if (draft.plan->integerLayers(*draft.graph, true) == 0)
        std::erase_if(draft.plan->rewrites, [](const std::string& name) { return name != kFoldScales; });
}

bool takesGradients(const Recipe& recipe) {
    return steps().at(kLearnRoundingStep).runsIn(recipe) || steps().at(kTrainStep).runsIn(recipe);
}

Names fitRounding(Document& draft, bool isQuick, std::optional<double> seconds, const Context& context,
                  const Observer& observer) {
    Recipe recipe = draft.recipe;
    for (const char* name : {kLearnRoundingStep, kTrainStep}) {
        if (isQuick) recipe.setRuns(name, false);
    }
    const Stopwatch clock;
    std::vector<const Step*> learning = stepsOf(recipe);
    std::erase_if(learning, [](const Step* step) { return step->stage != Step::Stage::Learning; });
    double total = 0;
    for (const Step* step : learning) total += step->cost;

    Names skipped;
    const auto fit = [&](Document& part, bool isBranch, const Observer& shown, const Context& own) {
        StepRunner runner(part, shown, true);
        double done = 0;
        for (const Step* step : learning) {
            const Context share = own.part(done / total, (done + step->cost) / total);
            done += step->cost;
            if (isBranch && step->needsWholeModel) continue;
            const auto left = seconds ? std::optional(*seconds - clock.seconds()) : std::nullopt;
            if (!runWithin(left, share, [&](const Context& limited) { runner.run(*step, limited); }) &&
                !contains(skipped, step->name))
                skipped.push_back(step->name);
        }
    };
    if (learning.empty()) return {};
    const auto outerLayers = double(std::ranges::count_if(draft.graph->nodes, isWeightedOp));
    const double outerShare = outerLayers / double(std::max<size_t>(countLayers(*draft.graph), 1));
    // Where all layers lie in branches, the first branch's steps are what there is to show.
    bool showsSteps = outerLayers == 0 && !draft.plan->branches.empty();
    if (!showsSteps) fit(draft, false, observer, context.part(0, outerShare));
    refineBranches(draft, context.part(outerShare, 1), [&](Document& branch, const Context& part) {
        fit(branch, true, showsSteps ? Observer{observer.onStepStarted, observer.onStepFinished} : Observer(), part);
        if (std::exchange(showsSteps, false)) std::ranges::copy(branch.steps, std::back_inserter(draft.steps));
    });
    return skipped;
}

void returnToNarrowPlan(Document& draft, const Context& context) {
    Frontier& frontier = draft.search.value();
    draft.plan = *frontier.narrowPlan;
    if (frontier.narrowGraph && frontier.narrowGraph != draft.graph) {
        draft.graph = frontier.narrowGraph;
        draft.statistics.clear();
        collectMissing(draft.statistics, *draft.graph, sourcesOf(*draft.plan), draft.corpus->parts(context.quiet()).all,
                       context.quiet());
    }
    frontier.narrowGraph = draft.graph;
    draft.refinements.correctsBias = false;
}

void adoptVariant(Document& draft, const Assignment& assignment, const Context& context) {
    returnToNarrowPlan(draft, context);
    draft.search->adopted = assignment.widenings;
    assign(draft, assignment, context.quiet());
    Document fitted = draft;
    fitRounding(fitted, false, {}, context);
    draft.plan = std::move(fitted.plan);
    draft.refinements = fitted.refinements;
}

Graph exportOf(const Document& document) { return lowerForExport(*document.graph, *document.plan, document.target); }

uint64_t bytesOf(const Graph& model) {
    const Skeleton skeleton = toSkeleton(model, 1 << 16);
    uint64_t bytes = skeleton.model.size();
    for (const auto& [name, value] : skeleton.constants) bytes += value.byteSize();
    return bytes;
}

}  // namespace equant
