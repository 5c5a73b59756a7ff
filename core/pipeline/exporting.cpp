#include "core/analysis/data_check.h"
#include "core/analysis/label_check.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/data/sample_source.h"
#include "core/export/side_files.h"
#include "core/export/target_check.h"
#include "core/graph/branch.h"
#include "core/graph/model_file.h"
#include "core/pipeline/corpus.h"
#include "core/pipeline/findings.h"
#include "core/pipeline/pipeline.h"
#include "core/quant/lowering.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kRunningFloat{"running-float", "Running the float model"};
constexpr Message kMeasuring{"measuring", "Measuring the quantized model"};
constexpr Message kMeasuringLayers{"measuring-layers", "Measuring each layer's error"};
constexpr Message kWriting{"writing", "Writing the model"};
constexpr Message kVerifying{"verifying", "Checking kernels and latency"};
constexpr Message kOverwritesInput{"overwrites-input", "Writing here would overwrite an input.",
                                   "Choose another name for the output."};
constexpr Message kRefusedLikeSource{"refused-like-source",
                                     "ONNX's checker refuses the export, as it does the source model: %1"};
constexpr Message kRefusedSourceGone{
    "refused-source-gone", "ONNX's checker refuses the export: %1",
    "The source file has changed or gone, so it is not known whether the checker refused that too."};

constexpr size_t kMostLayerSamples = 128;

ExportFormat formatOf(const Document& document) {
    return document.recipe.format.value_or(document.target.formats.front());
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
        if (isWide && longAxes > 1 && !scales.contains(name)) count += double(value.size());
    }
    return count;
}

Evaluation evaluate(Document& document, const Graph& lowered, const Session& model, const Context& context) {
    Corpus& corpus = Corpus::of(document, context);
    const Reference& reference = corpus.reference(context.part(0, 0.5, kRunningFloat));
    return {
        .accuracy = reference.compare(model, context.part(0.5, 1, kMeasuring)),
        .origin = corpus.origin(context),
        .simulated = executionFor(document.target) == Execution::Literal,
        .weightedLayers = countLayers(*document.graph),
        .quantizedLayers = document.plan->quantizedLayers(*document.graph),
        .floatWeights = std::min(100 * floatWeightsIn(lowered) / std::max(floatWeightsIn(*document.graph), 1.0), 100.0),
        .floatBytes = document.source.bytes};
}

/// A float model at chance may just have the wrong preprocessing, which is worth the time to try the presets.
Diagnostics findBetterPreprocessing(const Document& document, const Context& context) {
    const Recipe& recipe = document.recipe;
    if (!document.corpus->evaluation().areImages() ||
        std::ranges::count(document.evaluation->findings, kAtChanceCode, &Diagnostic::code) == 0)
        return {};
    const DataSpec& data = recipe.evaluationData.empty() ? recipe.data : recipe.evaluationData;
    const DataCheck check = checkData(*document.original, data, recipe.preprocessing, context.quiet());
    return check.betterPreset.empty() ? Diagnostics() : Diagnostics{check.findings.front()};
}

void stamp(Graph& graph, const Document& document) {
    graph.metadata["equant.version"] = version();
    graph.metadata["equant.target"] = document.target.name;
    graph.metadata["equant.source"] = document.source.hash;
}

void openImageSizes(Graph& graph) {
    graph.values.clear();
    for (ValueInfo& input : graph.inputs) {
        if (!input.shape || input.shape->size() != 4) continue;
        input.declaration = {};
        input.axisNames.resize(4);
        for (const size_t axis : {2, 3}) {
            if (std::exchange((*input.shape)[axis], kUnknownSize) >= 0)
                input.axisNames[axis] = fmt::format("{}_size_{}", input.name, axis);
        }
    }
}

/// Runtimes take some models that the checker refuses. What the source had is not ours to refuse.
Diagnostics checkLikeSource(const Path& file, const Document& document) {
    try {
        checkModelFile(file);
        return {};
    } catch (const Error& error) {
        const std::string reason = error.diagnostic().arguments.at(0);
        if (!document.source.isIntact()) return {warning(kRefusedSourceGone, reason)};
        try {
            checkModelFile(document.source.file);
        } catch (const Error&) {
            return {note(kRefusedLikeSource, reason)};
        }
        throw;
    }
}

struct StagedExport {
    std::vector<Path> files;     ///< what the user gets, the model last
    std::vector<Path> measured;  ///< the quantized model that stands for them, itself last
    Diagnostics findings;
};

StagedExport stage(const Document& document, const Graph& lowered, const Path& folder, const Path& name) {
    const ExportFormat format = formatOf(document);
    const Path qdq = folder / (format == ExportFormat::Qdq ? name : Path("." + name.string()));
    StagedExport staged{.measured = saveModel(lowered, qdq)};
    staged.findings = checkLikeSource(qdq, document);
    if (format == ExportFormat::Qdq) {
        staged.files = staged.measured;
    } else if (format == ExportFormat::QOperator) {
        saveFused(qdq, folder / ".fused.onnx");
        Graph fused = loadModel(folder / ".fused.onnx").graph;
        std::erase_if(fused.opsets, [&](const auto& opset) {
            return !opset.first.empty() && std::ranges::count(fused.nodes, opset.first, &Node::domain) == 0;
        });
        staged.files = saveModel(fused, folder / name);
        // Its nodes are the kernels themselves, so no run of it is literal.
        if (executionFor(document.target) == Execution::Fused) staged.measured = staged.files;
    } else {
        Graph model = floatModelFor(*document.graph, *document.plan, format);
        stamp(model, document);
        staged.files = saveModel(model, folder / name);
        staged.findings = checkLikeSource(folder / name, document);
        staged.files.insert(staged.files.begin(), (folder / name).replace_extension(sideExtension(format)));
        writeFile(staged.files.front(), sideFileText(*document.graph, *document.plan, format));
    }
    return staged;
}

}  // namespace

void requireNoInput(const Document& document, const Path& output) {
    std::vector<Path> inputs = document.source.files;
    inputs.emplace_back(document.recipe.target);
    inputs.insert(inputs.end(), document.recipe.statistics.begin(), document.recipe.statistics.end());
    if (std::ranges::any_of(inputs, [&](const Path& input) { return isSameFile(input, output); }) ||
        isPartOf(document.recipe.data, output) || isPartOf(document.recipe.evaluationData, output))
        throw Error(failure(kOverwritesInput).in(output));
    requireWritable(output);
}

Document measureAccuracy(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Graph lowered = lower(*document.graph, *document.plan, document.target);
    result.evaluation = evaluate(result, lowered, Session(lowered, executionFor(document.target)), context);
    const Skeleton skeleton = toSkeleton(lowered, 1 << 16);
    result.evaluation->bytes = skeleton.model.size();
    for (const auto& [name, value] : skeleton.constants) result.evaluation->bytes += value.byteSize();
    result.evaluation->findings = interpretEvaluation(result, result.corpus->evaluation());
    return result;
}

Document measureLayers(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Samples samples = Corpus::of(result, context).evaluation().shuffled(0).first(kMostLayerSamples);
    result.layerErrors = measureLayerErrors(*document.graph, *document.plan, document.target, samples,
                                            context.part(0, 1, kMeasuringLayers));
    return result;
}

Document exportModel(const Document& document, const Path& output, const Context& context) {
    requirePlan(document);
    requireNoInput(document, output);
    context.part(0, 0.1, kWriting).check();
    Graph lowered = lower(*document.graph, *document.plan, document.target);
    requireTargetTakesExport(lowered, document.target);
    stamp(lowered, document);
    if (document.target.opensImageSize) openImageSizes(lowered);
    const ScratchFolder scratch(output.parent_path());
    StagedExport staged;
    try {
        staged = stage(document, lowered, scratch.path(), output.filename());
    } catch (const Error& error) {
        throw Error(error.diagnostic().in(output));  // the scratch folder means nothing to the user
    }

    Document result = document;
    const Session model = blaming(
        output, [&] { return sessionToCompare(staged.measured.back(), lowered, executionFor(document.target)); });
    Evaluation& evaluation = result.evaluation.emplace(evaluate(result, lowered, model, context.part(0.1, 0.9)));
    evaluation.bytes = totalSize(staged.measured);
    const Context last = context.part(0.9, 1, kVerifying);
    const Feed feed = result.corpus->evaluation().batch(0).feed;
    std::optional<Diagnostic> mismatch;
    if (!evaluation.simulated) {
        last.quiet().forEach(2, [&](size_t job, size_t) {
            if (job == 0) mismatch = compareWithLiteralRun(lowered, model, feed, last);
            if (job == 1) evaluation.kernels = countKernels(staged.measured.back());
        });
        evaluation.latency = measureLatency(result.corpus->floatModel(), model, feed, last);
    }
    evaluation.findings = interpretEvaluation(result, result.corpus->evaluation());
    if (mismatch) evaluation.findings.push_back(*mismatch);
    std::ranges::copy(findBetterPreprocessing(result, last), std::back_inserter(evaluation.findings));
    std::ranges::copy(staged.findings, std::back_inserter(evaluation.findings));

    context.check();
    result.exportedFiles.clear();
    for (const Path& file : staged.files) requireNoInput(document, output.parent_path() / file.filename());
    for (const Path& file : staged.files) {
        result.exportedFiles.insert(result.exportedFiles.begin(), output.parent_path() / file.filename());
        moveFile(file, result.exportedFiles.front());
    }
    return result;
}

Document verify(const Document& document, const Context& context) {
    const ScratchFolder scratch;
    Document result = exportModel(document, scratch.path() / "model.onnx", context);
    result.exportedFiles = document.exportedFiles;
    return result;
}

std::string usageOf(const Document& document) {
    const Path model = document.exportedFiles.empty() ? "model.onnx" : document.exportedFiles[0].filename();
    const std::string extension = sideExtension(formatOf(document));
    const bool isOptional = !extension.empty() && !document.target.sideFileUsage.empty();
    return substitute(isOptional ? document.target.sideFileUsage : document.target.usage,
                      {model, Path(model).replace_extension(extension)});
}

}  // namespace equant
