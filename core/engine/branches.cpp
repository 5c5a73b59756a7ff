#include "core/engine/branches.h"

#include "core/base/text.h"
#include "core/engine/corpus.h"
#include "core/engine/running.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/passes/follow_scales.h"
#include "core/passes/normalize.h"
#include "core/quant/weights.h"
#include "core/steps/drafting.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kBranchNotTaken{"branch-not-taken", "No sample takes its %1, so the %2 layers there stay in float.",
                                  "Add samples that do, if that branch matters to you."};
constexpr Message kBranchUncalibrated{
    "branch-not-taken",
    "No sample takes its %1, so the %2 layers there take their ranges at run time, or compute in float.",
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
    for (size_t batch = 0; batch < samples.batchCount() && bytes < Context::kWorkingMemory / 4; ++batch) {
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

/// The layers of a graph with large weights, by a hash of those and of the way that they are read.
std::map<uint64_t, const Node*> layersByWeights(const Graph& graph) {
    constexpr size_t kFewestToShare = 1024;
    std::map<uint64_t, const Node*> layers;
    for (const Node& node : graph.nodes) {
        const auto layer = Layer::of(graph, node);
        if (layer && graph.constants.at(layer->weight).size() >= kFewestToShare)
            layers[graph.constants.at(layer->weight).hash(hashBytes(node.op, layer->scaleAxis()))] = &node;
    }
    return layers;
}

/// Whether both branches read one matrix or filter of the graph around them.
bool sharesWeights(const Graph& outer, const Node& node) {
    std::map<std::string, int> readers;
    for (const char* attribute : kBranchAttributes) {
        const Names reads = Node{.attributes = {{attribute, node.attributes.at(attribute)}}}.reads();
        for (const std::string& name : NameSet(reads.begin(), reads.end())) ++readers[name];
    }
    return std::ranges::any_of(readers, [&](const auto& entry) {
        const Tensor* constant = outer.constant(entry.first);
        return entry.second > 1 && constant != nullptr && constant->rank() > 1 && isFloating(constant->type());
    });
}

/// Gives a branch's layers the codes that the other branch has for the same weights, so that one copy serves both.
void takeWeights(BranchPlan& branch, const BranchPlan& leader) {
    Plan plan = *branch.plan;
    const auto known = layersByWeights(*leader.graph);
    for (const auto& [hash, node] : layersByWeights(*branch.graph)) {
        const NodePlan* given = known.contains(hash) ? leader.plan->node(known.at(hash)->name) : nullptr;
        if (given == nullptr || !given->weights || !plan.nodes.contains(node->name)) continue;
        NodePlan& planned = plan.nodes.at(node->name);
        if (!planned.weights || planned.weights->scheme != given->weights->scheme ||
            (planned.weights->pairAxis && !given->weights->pairAxis))
            continue;
        planned.weights = given->weights;
        planned.refinedWeights = given->refinedWeights;
        planned.biasShift.clear();
        planned.guard.reset();
    }
    protectBiases(*branch.graph, plan);
    branch.plan = std::make_shared<const Plan>(std::move(plan));
}

/// The branch that more samples take knows the weights better.
void shareWeights(Document& draft, const std::vector<size_t>& sampleCounts) {
    std::vector<BranchPlan>& branches = draft.plan->branches;
    for (size_t i = 1; i < branches.size(); ++i) {
        if (branches[i].node != branches[i - 1].node ||
            !sharesWeights(*draft.graph, draft.graph->node(branches[i].node)))
            continue;
        const size_t leader = sampleCounts[i] > sampleCounts[i - 1] ? i : i - 1;
        takeWeights(branches[2 * i - 1 - leader], branches[leader]);
    }
}

Recipe recipeFor(const Graph& branch, Recipe recipe, std::optional<double> seconds, bool sharesWeights, bool follows) {
    constexpr double kInstant = 1e-3;
    std::erase_if(recipe.keepFloat, [&](const std::string& name) { return !holdsNode(branch, name); });

    recipe.edits.clear();
    recipe.statistics.clear();
    for (const Step& step : steps()) {
        if (step.needsWholeModel || step.stage == Step::Stage::Learning ||
            (step.rewrite && (follows || (sharesWeights && !step.onlyRescales))))
            recipe.setRuns(step.name, false);
    }
    // The planner reaches in from outside.
    recipe.weights = recipe.startingWeights();
    recipe.optimize.reset();
    recipe.goal = {};
    recipe.timing = {};
    if (seconds) recipe.goal.timeLimit = std::max(*seconds, kInstant);
    return recipe;
}

/// `leader` is the other branch, if it has been repaired and has weights in common with this one.
std::optional<Document> quantizeBranch(Document& draft, const Node& node, const std::string& attribute,
                                       const Document* leader, std::optional<double> seconds, const Context& context,
                                       const Observer& observer) {
    Graph model = branchAsModel(*draft.graph, node, attribute);
    const auto decline = [&](const Message& reason) {
        draft.plan->leftInFloat.push_back(warning(reason, attribute, countLayers(model)).at(node.name));
        return std::nullopt;
    };
    const bool hasData = !draft.corpus->calibration().empty();
    if (hasData && (model.inputs.empty() || !std::ranges::all_of(model.inputs, &ValueInfo::isTensor)))
        return decline(kBranchUnobservable);
    std::vector<Feed> feeds;
    if (hasData)
        feeds = feedsTaking(*draft.graph, node, attribute == kBranchAttributes[0], model.inputNames(),
                            draft.corpus->parts(context.quiet()).all, context);
    if (feeds.empty() && !draft.target.runsInOnnxRuntime && draft.recipe.hasRanges()) return decline(kBranchNotTaken);
    if (!feeds.empty()) completeInputs(model, feeds);
    inferShapes(model);
    normalize(model);
    if (leader != nullptr) followScales(model, *leader->original, *leader->graph, leader->pairs);
    Document branch{.recipe =
                        recipeFor(model, draft.recipe, seconds, sharesWeights(*draft.graph, node), leader != nullptr)};
    if (feeds.empty()) {
        if (hasData) std::ignore = decline(kBranchUncalibrated);
        branch.recipe.data = {};
        if (branch.recipe.hasRanges()) branch.recipe.activations = Precision::Dynamic;
        if (branch.recipe.weights == Precision::Float) return {};
    }
    branch.original = branch.graph = std::make_shared<const Graph>(std::move(model));
    branch.corpus = std::make_shared<Corpus>(branch, Samples(std::move(feeds)));
    return runRecipe(branch, branch.recipe, context, branch.corpus->calibration().empty() ? Observer() : observer);
}

/// The one that samples take comes first, or else the one with more layers, since the other may have to follow it.
Names branchesInOrder(const Document& draft, const Node& node, const Context& context) {
    const auto layersIn = [&](const std::string& attribute) {
        return countLayers(*node.attribute<std::shared_ptr<const Graph>>(attribute));
    };
    Names attributes(kBranchAttributes.begin(), kBranchAttributes.end());
    std::erase_if(attributes, [&](const std::string& attribute) { return layersIn(attribute) == 0; });
    if (attributes.size() < 2 || draft.corpus->calibration().empty() || !sharesWeights(*draft.graph, node))
        return attributes;
    const auto claimOf = [&](size_t i) {
        const Samples& samples = draft.corpus->parts(context).all;
        return std::pair(!feedsTaking(*draft.graph, node, i == 0, {}, samples, context).empty(),
                         layersIn(attributes[i]));
    };
    if (claimOf(1) > claimOf(0)) std::swap(attributes[0], attributes[1]);
    return attributes;
}

}  // namespace

void quantizeBranches(Document& draft, std::optional<double> seconds, const Context& context,
                      const Observer& observer) {
    std::vector<std::pair<const Node*, std::string>> branches;

    for (const Node& node : draft.graph->nodes) {
        for (const std::string& attribute : node.is("If") ? branchesInOrder(draft, node, context.quiet()) : Names())
            branches.emplace_back(&node, attribute);
    }
    if (!branches.empty() && !formats().at(draft.format()).isQuantized)
        return draft.plan->leftInFloat.push_back(warning(kBranchFormat, draft.format()).at(branches[0].first->name));

    // Where all layers lie in branches, the first branch's steps are what there is to show.
    bool showsSteps = std::ranges::none_of(draft.graph->nodes, isWeightedOp);
    const Observer stepsOnly{observer.onStepStarted, observer.onStepFinished};
    const Stopwatch clock;
    std::vector<size_t> sampleCounts;
    std::optional<Document> result;
    for (size_t i = 0; i < branches.size(); ++i) {
        const auto& [node, attribute] = branches[i];
        const auto left = seconds ? std::optional(*seconds - clock.seconds()) : std::nullopt;
        const bool follows = result && branches[i - 1].first == node && sharesWeights(*draft.graph, *node);
        result = quantizeBranch(draft, *node, attribute, follows ? &*result : nullptr, left,
                                context.nth(i, branches.size()), showsSteps ? stepsOnly : Observer());
        if (!result) continue;
        const size_t samples = result->corpus->calibration().size();
        if (samples > 0 && std::exchange(showsSteps, false)) draft.steps = result->steps;
        std::ranges::copy(result->plan->leftInFloat, std::back_inserter(draft.plan->leftInFloat));
        draft.plan->branches.push_back({!contains(draft.recipe.keepFloat, node->name), node->name, attribute,
                                        result->graph, std::make_shared<const Plan>(*result->plan)});
        sampleCounts.push_back(samples);
    }
    shareWeights(draft, sampleCounts);
}

void refineBranches(Document& draft, const Context& context,
                    const std::function<void(Document&, const Context&)>& refine) {
    std::vector<size_t> sampleCounts;
    for (BranchPlan& branch : draft.plan->branches) {
        const Context own = context.nth(sampleCounts.size(), draft.plan->branches.size());
        std::vector<Feed> feeds =
            feedsTaking(*draft.graph, draft.graph->node(branch.node), branch.attribute == kBranchAttributes[0],
                        branch.graph->inputNames(), draft.corpus->parts(own.quiet()).all, own);
        sampleCounts.push_back(feeds.size());
        if (feeds.empty() || !branch.active) continue;
        Document part{.original = branch.graph,
                      .graph = branch.graph,
                      .recipe = draft.recipe,
                      .target = draft.target,
                      .plan = *branch.plan};
        part.corpus = std::make_shared<Corpus>(part, Samples(std::move(feeds)));
        refine(part, own);
        branch.plan = std::make_shared<const Plan>(std::move(*part.plan));
    }
    shareWeights(draft, sampleCounts);
}

}  // namespace equant
