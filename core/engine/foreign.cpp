#include "core/engine/foreign.h"
#include <ranges>
#include <utility>
#include "core/analysis/causes.h"
#include "core/analysis/foreign_layers.h"
#include "core/base/text.h"
#include "core/calibrate/calibration.h"
#include "core/data/description/model_folder.h"
#include "core/engine/comparing.h"
#include "core/foreign/folding.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"
#include "core/quant/deployment.h"

namespace equant {
namespace {

constexpr Message kMatchingLayers{"matching-layers", "Comparing the layers"};
constexpr Message kLayerHarmed{"layer-harmed", "Alone, with exact inputs, this layer keeps only %4 dB."};
constexpr Message kLayersUnmatched{"layers-unmatched",
                                   "%1 of the %2 layers have no counterpart in the quantized model, or lie in a body, "
                                   "so their errors are unmeasured."};

constexpr size_t kMostComparedSamples = 64;
constexpr size_t kMostHarmedLayers = 5;
/// A layer is named if it is worse than this, or this much worse than the typical one.
constexpr double kHarmedDb = 20;
constexpr double kStandsOutDb = 10;
constexpr double kComparingProfileSeconds = 0.5;

/// Gives the layers the float model's names, and returns the new name of each node that got one.
std::map<std::string, std::string> takeNames(FoldedModel& model, const Graph& exact) {
    std::map<std::string, std::string> renamed;
    NameSet wanted;
    for (const LayerMatch& match : matchLayers(exact, model.graph)) {
        renamed[match.other.node] = match.exact.node;
        wanted.insert(match.exact.node);
    }
    NameSource names(model.graph);
    std::map<std::string, NodePlan> plans;
    for (Node& node : model.graph.nodes) {
        if (!renamed.contains(node.name) && wanted.contains(node.name)) renamed[node.name] = names.fresh(node.name);
        const std::string before =
            renamed.contains(node.name) ? std::exchange(node.name, renamed.at(node.name)) : node.name;
        if (model.plan.nodes.contains(before)) plans[node.name] = model.plan.nodes.at(before);
    }
    model.plan.nodes = std::move(plans);
    return renamed;
}

Diagnostic causeOfHarm(const Document& document, const LayerMatch& match, double aloneDb, double weightsDb) {
    const Graph& graph = *document.graph;
    const Node& node = graph.node(match.other.node);
    std::optional<Diagnostic> cause;
    double worstDb = kExactDb;
    for (const std::string& tensor : {node.input(0), node.input(1), node.output(), match.other.result}) {
        if (!document.plan->quantizer(tensor)) continue;
        double db = kExactDb;
        Diagnostic found = causeInTensor(graph, *document.plan, document.statistics, tensor, &db);
        if (db < worstDb) cause = std::move(found);
        worstDb = std::fmin(worstDb, db);
    }
    // The weights then cause at least half of the noise.
    if (weightsDb < aloneDb + 3 && Layer::of(graph, node))
        return causeInWeights(graph, *document.plan, node.name, weightsDb);
    return cause.value_or(note(kCauseDynamicRange));
}

Diagnostics harmedLayers(const Document& document, const std::vector<LayerMatch>& matches,
                         const ForeignLayers& layers) {
    std::vector<size_t> order;
    const auto dbOf = [&](size_t i) { return layers.errors[i].aloneSnrDb; };
    std::ranges::copy_if(std::views::iota(size_t(0), matches.size()), std::back_inserter(order),
                         [&](size_t i) { return !std::isnan(dbOf(i)); });
    std::ranges::stable_sort(order, {}, dbOf);
    Diagnostics findings;
    for (const size_t i : std::span(order).first(std::min(order.size(), kMostHarmedLayers))) {
        if (dbOf(i) > std::clamp(dbOf(order[order.size() / 2]) - kStandsOutDb, kHarmedDb, kHarmedDb + kStandsOutDb))
            break;
        // The cause is the second sentence, and has the first three arguments.
        Diagnostic cause = causeOfHarm(document, matches[i], dbOf(i), layers.weightsDb[i]);
        cause.arguments.resize(3);
        cause.arguments.push_back(formatDecimal(dbOf(i)));
        findings.push_back(
            makeDiagnostic(Severity::Warning, {kLayerHarmed.code, kLayerHarmed.problem, cause.problem}, cause.arguments)
                .at(matches[i].exact.node));
    }
    return findings;
}

std::vector<TimeComparison> timesOf(const Document& document, const Graph& quantized, const Feed& sample,
                                    const Context& context) {
    const TimingOptions timing = Deployment::ofFiles(loadTarget(document.recipe.target)).timing(document.recipe.timing);
    const Feed feed = timingFeed(*document.original, sample, timing);
    FoldedModel folded = foldQuantizers(quantized);
    const auto renamed = takeNames(folded, *document.original);
    std::vector<LayerTime> times =
        profileLayers(quantized, quantized, feed, timing, kComparingProfileSeconds, context.part(0, 0.5));
    for (LayerTime& time : times) {
        if (renamed.contains(time.node)) time.node = renamed.at(time.node);
    }
    return sideBySide(profileLayers(*document.original, *document.original, feed, timing, kComparingProfileSeconds,
                                    context.part(0.5, 1)),
                      times);
}

}  // namespace

Document showingForeign(Document document, const Path& quantized, const Context& context) {
    context.check();
    const Path file = std::filesystem::absolute(mainModelOf(quantized));
    FoldedModel folded = blaming(file, [&] { return foldQuantizers(loadModel(file, ExternalData::Copied).graph); });
    if (!isSameFile(file, document.source.file)) takeNames(folded, *document.original);
    document.graph = std::make_shared<const Graph>(std::move(folded.graph));
    document.plan = std::move(folded.plan);
    document.foreign = file;
    document.pairs.clear();
    return document;
}

Document compareWithSource(Document document, const Recipe& recipe, const Context& context) {
    document.recipe = recipe;
    Recipe measured = recipe;
    if (!recipe.evaluationData.empty()) measured.data = std::exchange(measured.evaluationData, {});
    Evaluation evaluation = compareModels(document.source.file, document.foreign, measured, true, context.part(0, 0.4));
    evaluation.origin = SampleOrigin::GivenSamples;
    evaluation.weightedLayers = countLayers(*document.graph);
    evaluation.quantizedLayers = document.plan->quantizedLayers(*document.graph);

    const Samples samples = stepsOfData(measured, document, context).shuffled(0).first(kMostComparedSamples);
    const std::vector<LayerMatch> matches = matchLayers(*document.original, *document.graph);
    const ForeignLayers layers = measureForeignLayers(*document.original, *document.graph, *document.plan, matches,
                                                      samples, context.part(0.4, 0.8, kMatchingLayers));
    document.statistics = layers.statistics;
    collectMissing(document.statistics, withQuantizers(*document.graph, *document.plan), sourcesOf(*document.plan),
                   samples, context.part(0.8, 0.9));
    document.layerErrors = layers.errors;
    for (size_t i = 0; i < matches.size(); ++i)
        document.layerErrors[i].clipped =
            clippedPercent(*document.plan, layers.statistics, {matches[i].other.input, matches[i].other.result});
    document.runFindings = harmedLayers(document, matches, layers);
    if (const size_t all = countLayers(*document.original); matches.size() < all)
        document.runFindings.push_back(note(kLayersUnmatched, all - matches.size(), all));
    document.layerTimes =
        timesOf(document, loadModel(document.foreign).graph, samples.batch(0).feed, context.part(0.9, 1));
    document.evaluation = std::move(evaluation);
    return document;
}

}  // namespace equant
