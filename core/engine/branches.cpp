#include "core/engine/branches.h"

#include "core/base/text.h"
#include "core/engine/corpus.h"
#include "core/engine/running.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/passes/normalize.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kBranchNotTaken{"branch-not-taken", "No sample takes its %1, so the %2 layers there stay in float.",
                                  "Add samples that do, if that branch matters to you."};
constexpr Message kBranchUnobservable{
    "branch-unobservable", "Its %1 reads no tensor, or a value that is none, so the %2 layers there stay in float."};
constexpr Message kBranchFormat{"branch-format",
                                "The format '%1' cannot describe the layers in its branches, so they stay in float.",
                                "Choose the format 'qdq'."};

/// What the branch reads whenever it is taken, for as many samples as fit into memory.
std::vector<Feed> feedsTaking(const Graph& outer, const Node& node, bool condition, const Names& inputs,
                              const Samples& samples, const Context& context) {
    Names wanted = inputs;
    wanted.push_back(node.input(0));
    const Session session(outer.extract(wanted), Execution::Tapped, context.backend);
    std::vector<Feed> feeds;
    uint64_t bytes = 0;
    for (size_t batch = 0; batch < samples.batchCount() && bytes < context.memoryBudget / 4; ++batch) {
        const Feed results = session.run(samples.batch(batch).feed, context.stop);
        if ((results.at(node.input(0)).bytes().view.at(0) != 0) != condition) continue;
        Feed& feed = feeds.emplace_back();
        for (const std::string& name : inputs) {
            feed[name] = results.at(name);
            bytes += feed[name].byteSize();
        }
    }
    return feeds;
}

/// Shape inference may know neither the type nor the rank of what a branch reads. The samples show both.
void completeInputs(Graph& model, const std::vector<Feed>& feeds) {
    for (ValueInfo& input : model.inputs) {
        const Tensor& example = feeds[0].at(input.name);
        const auto hasSameRank = [&](const Feed& feed) { return feed.at(input.name).rank() == example.rank(); };
        input.declaration = {};
        input.type = example.type();
        if (!input.shape && std::ranges::all_of(feeds, hasSameRank)) input.shape = Shape(example.rank(), kUnknownSize);
    }
}

Recipe recipeFor(const Graph& branch, Recipe recipe, std::optional<double> seconds) {
    constexpr double kInstant = 1e-3;
    std::erase_if(recipe.keepFloat, [&](const std::string& name) { return !holdsNode(branch, name); });

    recipe.edits.clear();
    recipe.statistics.clear();
    for (const Step& step : steps()) {
        if (step.needsWholeModel) recipe.setRuns(step.name, false);
    }
    if (std::exchange(recipe.optimize, Aim::Accuracy) == Aim::Speed)
        recipe.goal.bounds.clear();  // that search reaches in from outside
    recipe.timing = {};
    // Classes and labels belong to the whole model.
    std::erase_if(recipe.goal.bounds, [](const auto& entry) { return metrics().at(entry.first).needsTask; });
    if (seconds) recipe.goal.timeLimit = std::max(*seconds, kInstant);
    return recipe;
}

std::optional<Document> quantizeBranch(Document& draft, const Node& node, const std::string& attribute,
                                       std::optional<double> seconds, const Context& context,
                                       const Observer& observer) {
    Graph model = branchAsModel(*draft.graph, node, attribute);
    const auto decline = [&](const Message& reason) {
        draft.plan->leftInFloat.push_back(warning(reason, attribute, countLayers(model)).at(node.name));
        return std::nullopt;
    };
    if (model.inputs.empty() || !std::ranges::all_of(model.inputs, &ValueInfo::isTensor))
        return decline(kBranchUnobservable);
    std::vector<Feed> feeds = feedsTaking(*draft.graph, node, attribute == kBranchAttributes[0], model.inputNames(),
                                          draft.corpus->parts(context.quiet()).all, context);
    if (feeds.empty()) return decline(kBranchNotTaken);
    completeInputs(model, feeds);
    inferShapes(model);
    normalize(model);
    Document branch{.recipe = recipeFor(model, draft.recipe, seconds)};
    branch.original = branch.graph = std::make_shared<const Graph>(std::move(model));
    branch.corpus = std::make_shared<Corpus>(branch, Samples(std::move(feeds)));
    return runRecipe(branch, branch.recipe, context, observer);
}

}  // namespace

void quantizeBranches(Document& draft, std::optional<double> seconds, const Context& context,
                      const Observer& observer) {
    std::vector<std::pair<const Node*, std::string>> branches;

    for (const Node& node : draft.graph->nodes) {
        for (const char* attribute : kBranchAttributes) {
            const auto body = node.attribute<std::shared_ptr<const Graph>>(attribute);
            if (node.is("If") && body && countLayers(*body) > 0) branches.emplace_back(&node, attribute);
        }
    }
    if (!branches.empty() && !formats().at(draft.format()).isQuantized)
        return draft.plan->leftInFloat.push_back(warning(kBranchFormat, draft.format()).at(branches[0].first->name));

    // Where all layers lie in branches, the first branch's steps are what there is to show.
    bool showsSteps = std::ranges::none_of(draft.graph->nodes, isWeightedOp);
    const Observer stepsOnly{observer.onStepStarted, observer.onStepFinished};
    const Stopwatch clock;
    for (size_t i = 0; i < branches.size(); ++i) {
        const auto& [node, attribute] = branches[i];
        const auto left = seconds ? std::optional(*seconds - clock.seconds()) : std::nullopt;
        auto result = quantizeBranch(draft, *node, attribute, left, context.nth(i, branches.size()),
                                     showsSteps ? stepsOnly : Observer());
        if (!result) continue;
        if (std::exchange(showsSteps, false)) draft.steps = result->steps;
        std::ranges::copy(result->plan->leftInFloat, std::back_inserter(draft.plan->leftInFloat));
        draft.plan->branches.push_back({!contains(draft.recipe.keepFloat, node->name), node->name, attribute,
                                        result->graph, std::make_shared<const Plan>(std::move(*result->plan))});
    }
}

}  // namespace equant
