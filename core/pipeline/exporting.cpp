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
constexpr Message kImportChanged{"import-changed-output",
                                 "Importing the model changed its float output (%1 dB), before any quantization.",
                                 "Export it with opset 13 or later, and please report this as a fault in Equant."};

constexpr size_t kMostLayerSamples = 128;

ExportFormat formatOf(const Document& document) {
    return document.recipe.format.value_or(document.target.formats.front());
}

Evaluation evaluate(Document& document, const Session& model, const Context& context) {
    Corpus& corpus = Corpus::of(document, context);
    const Reference& reference = corpus.reference(context.part(0, 0.5, kRunningFloat));
    return {.accuracy = reference.compare(model, context.part(0.5, 1, kMeasuring)),
            .origin = corpus.origin(),
            .simulated = executionFor(document.target) == Execution::Literal,
            .weightedLayers = countLayers(*document.graph),
            .quantizedLayers = document.plan->quantizedLayers(*document.graph),
            .floatBytes = document.source.bytes};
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

void checkLikeSource(const Path& file, const Document& document) {
    try {
        checkModelFile(file);
    } catch (const Error&) {
        // Runtimes take some models that the checker refuses. What the source had is not ours to refuse.
        try {
            checkModelFile(document.source.file);
        } catch (const Error&) {
            return;
        }
        throw;
    }
}

struct StagedExport {
    std::vector<Path> files;     ///< what the user gets, the model last
    std::vector<Path> measured;  ///< the quantized model that stands for them, itself last
};

StagedExport stage(const Document& document, const Graph& lowered, const Path& folder, const Path& name) {
    const ExportFormat format = formatOf(document);
    const Path qdq = folder / (format == ExportFormat::Qdq ? name : Path("." + name.string()));
    StagedExport staged{.measured = saveModel(lowered, qdq)};
    checkLikeSource(qdq, document);
    if (format == ExportFormat::Qdq) {
        staged.files = staged.measured;
    } else if (format == ExportFormat::QOperator) {
        saveFused(qdq, folder / ".fused.onnx");
        Graph fused = loadModel(folder / ".fused.onnx").graph;
        std::erase_if(fused.opsets, [&](const auto& opset) {
            return !opset.first.empty() && std::ranges::count(fused.nodes, opset.first, &Node::domain) == 0;
        });
        staged.files = staged.measured = saveModel(fused, folder / name);
    } else {
        Graph model = floatModelFor(*document.graph, *document.plan, format);
        stamp(model, document);
        staged.files = saveModel(model, folder / name);
        checkLikeSource(folder / name, document);
        staged.files.insert(staged.files.begin(), (folder / name).replace_extension(sideExtension(format)));
        writeFile(staged.files.front(), sideFileText(*document.graph, *document.plan, format));
    }
    return staged;
}

/// A poor result is worth one more run, to tell a fault of the import from the cost of quantization.
std::optional<Diagnostic> checkImport(const Document& document, const Feed& feed, const Context& context) {
    if (document.evaluation->accuracy.worstSnrDb() > 15) return {};
    Feed imported = Session(*document.original).run(feed, context.stop);
    for (const auto& [name, expected] : document.corpus->floatModel().run(feed, context.stop)) {
        Deviation deviation;
        deviation.add(expected, imported[name]);
        if (deviation.snrDb() < 50) return warning(kImportChanged, formatDecimal(deviation.snrDb()));
    }
    return {};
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
    result.evaluation = evaluate(result, Session(lowered, executionFor(document.target)), context);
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
    const Session model(staged.measured.back(), executionFor(document.target));
    Evaluation& evaluation = result.evaluation.emplace(evaluate(result, model, context.part(0.1, 0.9)));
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
    for (const auto& finding : {mismatch, checkImport(result, feed, last)}) {
        if (finding) evaluation.findings.push_back(*finding);
    }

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
