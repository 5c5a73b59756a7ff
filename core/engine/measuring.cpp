#include "core/engine/measuring.h"
#include "core/analysis/causes.h"
#include "core/analysis/foreign_layers.h"
#include "core/engine/corpus.h"
#include "core/engine/evaluator.h"
#include "core/engine/loaded_export.h"
#include "core/engine/variants.h"
#include "core/foreign/folding.h"
#include "core/graph/branch.h"
#include "core/graph/model_file.h"
#include "core/planner/sensitivity.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/report/findings.h"
#include "core/runtime/noise.h"
#include "core/speed/rewrite.h"

namespace equant {
namespace {

constexpr Message kMeasuring{"measuring", "Measuring the quantized model"};
constexpr Message kMeasuringLayers{"measuring-layers", "Measuring each layer's error"};

/// A layer's error pools thousands of values from each sample, so more samples do not move it.
constexpr size_t kMostLayerSamples = 128;

Accuracy unmeasuredOutputsOf(const Graph& model) {
    Accuracy accuracy{.hasClasses = false};
    for (const std::string& name : model.outputNames())
        accuracy.outputs.push_back({.name = name, .obstacle = Obstacle::NoData});
    return accuracy;
}

/// Single runs for some of the evaluation samples.
Samples stepsAmong(const Samples& samples, Corpus& corpus, const Context& context) {
    constexpr size_t kStepsOfEach = 2;
    return samples.rollout() == nullptr
               ? samples
               : samples.steps(corpus.floatModel(), context.quiet(), kStepsOfEach).first(kMostLayerSamples);
}

/// As they were measured while the weights were rounded.
std::vector<LayerError> errorsOfPacked(const Document& document) {
    std::vector<LayerError> errors;
    for (const Node& node : document.graph->nodes) {
        const auto layer = document.plan->packed.find(node.name);
        if (layer == document.plan->packed.end() || !layer->second.divergence) continue;
        const PackedForm* form = layer->second.inUse();
        errors.push_back({node.name, node.op, node.output(),
                          form != nullptr ? -10 * std::log10(form->noise + 1e-20) : kExactDb, kUnmeasured});
    }
    return errors;
}

/// Elements of float constants. Scales are no weights, and neither is a bias.
double floatWeightsIn(const Graph& graph) {
    NameSet scales;
    double count = 0;
    for (const Node& node : graph.nodes) {
        if (node.is("DequantizeLinear")) scales.insert(node.input(1));
        const auto value = node.attribute<Tensor>("value");
        if (node.is("Constant") && isFloating(value.type()) && value.rank() > 1) count += double(value.size());
        for (const auto& body : node.bodies()) count += floatWeightsIn(*body);
    }
    for (const auto& [name, value] : graph.constants) {
        const bool isWide = isFloating(value.type()) && bitsOf(value.type()) > 8;
        const auto longAxes = std::ranges::count_if(value.shape(), [](int64_t size) { return size > 1; });
        if (isWide && longAxes > 1 && !scales.contains(name) && !name.ends_with("/scales"))
            count += double(value.size());
    }
    return count;
}

}  // namespace

Evaluation evaluate(Document& document, const Graph& lowered, const LoadedExport& model, const Context& context) {
    Corpus& corpus = Corpus::of(document, context);
    const Reference* reference =
        corpus.evaluation().empty() ? nullptr : &corpus.reference(context.part(0, 0.5, kRunningFloat));
    Accuracy accuracy = reference == nullptr ? unmeasuredOutputsOf(*document.original)
                                             : model.compareWith(*reference, context.part(0.5, 1, kMeasuring));
    // It is slow, so only verifying calls it. Until then, a goal in its unit is unmeasured.
    if (context.evaluator || (!document.recipe.evaluator.empty() && document.recipe.goal.needsTask()))
        accuracy.evaluator = evaluatorFigure();
    // Only ONNX Runtime can make random operators draw alike in both models.
    const Deployment deployment(document.target);
    const bool isReal = deployment.isOnnxRuntime() || (deployment.isReal() && !drawsNoise(lowered));
    return {
        .accuracy = std::move(accuracy),
        .origin = corpus.evaluation().empty() ? SampleOrigin::NoSamples : corpus.origin(context),
        .simulated = !isReal,
        .weightedLayers = countLayers(*document.graph),
        .quantizedLayers = document.plan->quantizedLayers(*document.graph),
        .integerLayers = document.plan->integerLayers(*document.graph),
        .samplesRead = corpus.samplesRead(),
        .floatWeights = std::min(100 * floatWeightsIn(lowered) / std::max(floatWeightsIn(*document.graph), 1.0), 100.0),
        .runtime = isReal ? deployment.runtime() : "",
        .floatBytes = document.source.bytes};
}

Document measureAccuracy(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Graph lowered = lowerForExport(*document.graph, *document.plan, document.target);
    result.evaluation = evaluate(result, lowered, LoadedExport(result, lowered, context), context);
    result.evaluation->bytes = bytesOf(lowered);
    concludeEvaluation(result, result.corpus->evaluation());
    return result;
}

Document measureLayers(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    if (document.packsWeights) result.layerErrors = errorsOfPacked(document);
    if (document.packsWeights) return result;
    Corpus& corpus = Corpus::of(result, context);
    if (corpus.evaluation().empty()) return result;
    const Samples samples = stepsAmong(corpus.evaluation().shuffled(0).first(kMostLayerSamples), corpus, context);
    result.layerErrors = measureLayerErrors(*document.graph, *document.plan, document.target, samples,
                                            context.part(0, 1, kMeasuringLayers));
    const GraphIndex index(*document.graph);
    for (LayerError& layer : result.layerErrors) {
        if (document.plan->active(layer.node) != nullptr)
            layer.clipped = clippedPercent(*document.plan, document.statistics,
                                           document.plan->node(layer.node)->tensorsOf(index.node(layer.node)));
    }
    return result;
}

std::vector<Exhibit> showOutputs(const Document& document, const Context& context) {
    if (document.foreign.empty()) requirePlan(document);
    if (!document.evaluation || !document.evaluation->accuracy.task) return {};
    Document copy = document;
    Corpus& corpus = Corpus::of(copy, context);
    if (!corpus.holdsFloatModel()) return {};
    const Session model = document.foreign.empty() ? *LoadedExport(copy, exportOf(document), context).whole()
                                                   : Session(document.foreign, Execution::Fused, context.backend);
    std::vector<SampleChange> samples = document.evaluation->accuracy.mostChanged;
    std::erase_if(samples,
                  [&](const SampleChange& sample) { return !corpus.evaluation().holds(sample.position, sample.name); });
    return corpus.exhibits(model, samples, context);
}

std::vector<LayerError> measureLayersOn(const Document& document, size_t position, const Context& context) {
    if (document.foreign.empty()) requirePlan(document);
    if (document.packsWeights) return errorsOfPacked(document);
    Document copy = document;
    Corpus& corpus = Corpus::of(copy, context);
    const Samples steps = stepsAmong(corpus.evaluation().select({position}), corpus, context);
    if (document.foreign.empty())
        return measureLayerErrors(*document.graph, *document.plan, document.target, steps, context);
    return measureForeignLayers(*document.original, *document.graph, *document.plan,
                                matchLayers(*document.original, *document.graph), steps, context)
        .errors;
}

TensorValues valuesOf(const Document& document, const std::string& tensor, size_t position, const Context& context) {
    Document copy = document;
    Corpus& corpus = Corpus::of(copy, context);
    const Samples& all = corpus.evaluation();
    if (all.empty()) return {};
    position = std::min(position, all.size() - 1);
    const Feed feed = stepsAmong(all.select({position}), corpus, context).batch(0).feed;
    const auto valueIn = [&](const Graph& graph, const std::string& name, Execution execution) {
        if (graph.isInput(name)) return feed.contains(name) ? feed.at(name) : Tensor();
        if (GraphIndex(graph).producer(name) == nullptr) return Tensor();
        return Session(graph.extract({name}), execution, context.backend).run(feed, context.stop).at(name);
    };
    TensorValues found{all.name(position), all.size()};
    if (document.foreign.empty()) {
        found.exact = valueIn(*document.graph, tensor, Execution::Tapped);
        if (document.plan)
            found.quantized =
                valueIn(lower(*document.graph, *document.plan, document.target), tensor, executionFor(document.target));
        return found;
    }
    found.quantized =
        valueIn(withQuantizers(*document.graph, *document.plan), asWritten(*document.plan, tensor), Execution::Literal);
    for (const LayerMatch& match : matchLayers(*document.original, *document.graph)) {
        if (match.other.result == tensor)
            found.exact = valueIn(*document.original, match.exact.result, Execution::Tapped);
    }
    return found;
}

Document measureSensitivity(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    if (document.packsWeights) return result;
    const Samples& samples = Corpus::of(result, context).parts(context.quiet()).all;
    result.sensitivities = rankedBySensitivity(
        measureEffects(*document.graph, *document.plan, document.target, samples, {}, context.part(0, 1, kRanking)));
    return result;
}

}  // namespace equant
