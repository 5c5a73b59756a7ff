#include "core/engine/exporting.h"
#include "core/analysis/data_check.h"
#include "core/analysis/label_check.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/engine/corpus.h"
#include "core/engine/measuring.h"
#include "core/export/target_check.h"
#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "core/report/findings.h"
#include "core/speed/rewrite.h"

#include <utility>
#include "core/base/folder.h"
#include "core/data/samples/rollout.h"
#include "core/document/run_files.h"
#include "core/engine/loaded_export.h"
#include "core/export/side_files.h"
#include "core/export/stretching.h"
#include "core/graph/opset.h"
#include "core/quant/deployment.h"

namespace equant {
namespace {

constexpr Message kWriting{"writing", "Writing the model"};
constexpr Message kNotTimed{"not-timed", "The time is unmeasured, since the model does not run on made-up values.",
                            "Give data, or --timing-shape."};
constexpr Message kFloatNotTimed{"not-timed",
                                 "The float model is too large to be timed. On one core, the export takes %2 for a "
                                 "prompt of %1 tokens, and %3 for one more."};
constexpr Message kVerifying{"verifying", "Checking kernels and latency"};
constexpr Message kRefusedLikeSource{"refused-like-source",
                                     "ONNX's checker refuses the export, as it does the source model: %1"};
constexpr Message kRefusedSourceGone{
    "refused-source-gone", "ONNX's checker refuses the export: %1",
    "The source file has changed or gone, so it is not known whether the checker refused that too."};

constexpr Message kNeedsNewerRuntime{"newer-runtime", "The export has opset %1, so it needs ONNX Runtime %2 or later."};

constexpr Message kBlocksNeedNewerRuntime{
    "newer-runtime", "The export has 8-bit weights in blocks, so it needs ONNX Runtime 1.22 or later."};
constexpr Message kEarlierKept{"earlier-file-kept",
                               "The goal was missed, so '%1' stays as it was, and this model is named '%2'."};

Path freeNameBeside(const Path& output, const Format& format) {
    for (int number = 1;; ++number) {
        Path other = output;
        other.replace_extension(
            fmt::format(".missed{}{}", number > 1 ? fmt::to_string(number) : "", output.extension().string()));
        if (!isFile(other) && !isFile(externalDataOf(other)) && !(format.sideText && isFile(format.sideFileOf(other))))
            return other;
    }
}

/// Any export up to opset 21 loads in ONNX Runtime 1.20.
Diagnostics checkRuntimeVersion(const Graph& exported) {
    const auto hasWideBlocks = [](const Node& node) { return node.op == "MatMulNBits" && node.integer("bits") == 8; };
    if (exported.opset() < 23 && anyNode(exported, hasWideBlocks)) return {note(kBlocksNeedNewerRuntime)};
    for (const auto& [opset, release] : {std::pair(24, "1.24"), {23, "1.23"}, {22, "1.21"}}) {
        if (exported.opset() >= opset) return {note(kNeedsNewerRuntime, exported.opset(), release)};
    }
    return {};
}

/// A float model at chance may just have the wrong preprocessing, which is worth the time to try the presets.
Diagnostics findBetterPreprocessing(const Document& document, const Context& context) {
    const Recipe& recipe = document.recipe;
    if (!document.corpus->evaluation().areImages() ||
        std::ranges::count(document.evaluation->findings, kAtChanceCode, &Diagnostic::code) == 0)
        return {};
    const DataSpec& data = recipe.evaluationData.empty() ? recipe.data : recipe.evaluationData;
    const DataCheck check =
        checkData(*document.original, data, document.corpus->evaluation().feeding(), context.quiet(), recipe.task);
    return check.betterPreset.empty() ? Diagnostics() : Diagnostics{check.findings.front()};
}

void stamp(Graph& graph, const Document& document) {
    // ONNX stamps each new model with its own newest version, which older runtimes refuse for no other reason.
    graph.irVersion = std::min(graph.irVersion, irVersionFor(std::max<int64_t>(graph.opset(), 21)));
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

/// The plan, with a quantizer that spans all that was seen for each tensor that has none.
Plan withEveryScale(Document document, const Context& context) {
    Plan plan = *document.plan;
    // A converter may keep any of the names inside a kernel for its result.
    const GraphIndex index(*document.graph);
    for (const auto& [name, planned] : document.plan->nodes) {
        if (!planned.active || planned.outputs.empty()) continue;
        for (const std::string& fused : planned.fused)
            plan.groupIds.emplace(index.node(fused).input(0), plan.groupIds.at(planned.outputs[0]));
    }
    Names missing = activationsOf(*document.graph);
    std::erase_if(missing, [&](const std::string& tensor) { return plan.group(tensor) != nullptr; });
    collectMissing(document.statistics, *document.graph, missing, Corpus::of(document, context).calibration(), context);
    for (const std::string& tensor : missing) {
        const auto seen = document.statistics.find(tensor);
        if (seen != document.statistics.end() && !seen->second->range.empty())
            plan.addGroup(tensor, document.target.activationScheme(Precision::Int8)).range = seen->second->range;
    }
    return plan;
}

/// `scratch` is for a quantized model that is measured, but not delivered.
StagedExport stage(const Document& document, const Graph& lowered, const Path& draft, const Path& scratch,
                   const Context& context) {
    const Format& format = formats().at(document.format());
    const Path qdq = format.model ? scratch / draft.filename() : draft;
    StagedExport staged{.measured = saveModel(lowered, qdq)};
    staged.findings = checkLikeSource(qdq, document);
    staged.files = staged.measured;
    if (format.model) {
        Graph model = format.model({*document.graph, *document.plan, qdq});
        stamp(model, document);
        staged.files = saveModel(model, draft);
        if (!format.isQuantized) staged.findings = checkLikeSource(draft, document);
        // Such a model's nodes are the kernels themselves, so no run of it is literal.
        if (format.isQuantized && executionFor(document.target) == Execution::Fused) staged.measured = staged.files;
    }
    if (format.sideText) {
        staged.files.insert(staged.files.begin(), format.sideFileOf(draft));
        const Plan plan = format.listsEveryTensor ? withEveryScale(document, context) : *document.plan;
        writeFile(staged.files.front(), format.sideText(*document.graph, plan));
    }
    return staged;
}

/// Nothing if there are no samples, and the model does not run on made-up values. `model` is the file, loaded.
std::optional<Latency> latencyOfExport(const Document& document, const Path& file, const Graph& lowered,
                                       const Session& model, const Context& context) {
    const TimingOptions timing = Deployment(document.target).timing(document.recipe.timing);
    const Session timed =
        timing.suitsAnySession() ? model : sessionToCompare(file, lowered, timing.on(context.backend));
    try {
        return document.corpus->latencyOf(timed, timing, kTimingSeconds, context);
    } catch (const Error& error) {
        if (!document.corpus->evaluation().empty() || error.diagnostic().code != "runtime-cannot-run") throw;
        return {};
    }
}

/// Fills in the evaluation's shapes, kernels and times.
Diagnostics checkRuns(Document& document, const Graph& lowered, const LoadedExport& loaded, const Context& context) {
    Evaluation& evaluation = *document.evaluation;
    Corpus& corpus = *document.corpus;
    const bool comparesRuns = !corpus.evaluation().empty() && !document.packsWeights;
    const std::vector<Feed>& steps = corpus.timedSteps(context);
    for (const auto& [name, value] : steps[0]) {
        if (lowered.isInput(name)) evaluation.inputShapes[name] = value.shape();
    }
    if (loaded.whole() == nullptr) {
        const std::vector<double> ms = loaded.millisecondsOf(steps, context);
        return {
            note(kFloatNotTimed, steps[0].at(kTokenIds).size(), formatMilliseconds(ms[0]), formatMilliseconds(ms[1]))};
    }
    const Session& model = *loaded.whole();
    std::optional<Diagnostic> mismatch;
    if (Deployment(document.target).isOnnxRuntime()) {
        context.quiet().forEach(2, [&](size_t job, size_t) {
            if (job == 0 && comparesRuns) mismatch = compareWithLiteralRun(lowered, model, steps[0], context);
            if (job == 0 && !comparesRuns) corpus.floatModel();
            if (job == 1) evaluation.kernels = countKernels(loaded.file());
        });
    }
    Diagnostics findings;
    if (mismatch) findings.push_back(*mismatch);
    if (!evaluation.simulated) {
        evaluation.latency = latencyOfExport(document, loaded.file(), lowered, model, context);
        if (!evaluation.latency) findings.push_back(note(kNotTimed));
    }
    if (const auto worse = comparesRuns
                               ? checkLongerInputs(*document.original, corpus.floatModel(), model, steps[0], context)
                               : std::nullopt)
        findings.push_back(*worse);
    return findings;
}

}  // namespace

Document exportModel(const Document& document, const Path& output, const Context& context) {
    requirePlan(document);
    RunFiles files(document);
    files.writesModel(output, formats().at(document.format()));
    files.requireApart();
    Delivery delivery;
    Document result = draftExport(document, output, delivery, context);
    delivery.commit();
    return result;
}

Document draftExport(const Document& document, const Path& output, Delivery& delivery, const Context& context) {
    requirePlan(document);
    context.part(0, 0.1, kWriting).check();
    Graph lowered = lowerForExport(*document.graph, *document.plan, document.target);
    requireTargetTakesExport(lowered, document.target, *document.original);
    stamp(lowered, document);
    if (document.target.opensImageSize) openImageSizes(lowered);
    const Path draft = delivery.draftOf(output);
    const ScratchFolder scratch(draft.parent_path());
    StagedExport staged;
    try {
        staged = stage(document, lowered, draft, scratch.path(), context.quiet());
    } catch (const Error& error) {
        throw Error(error.diagnostic().in(output));  // the scratch folder means nothing to the user
    }

    Document result = document;
    // The float model's layers come and go before the export takes up memory.
    if (Corpus& corpus = Corpus::of(result, context); document.packsWeights && !corpus.evaluation().empty())
        corpus.reference(context.part(0.1, 0.5));
    const LoadedExport model =
        blaming(output, [&] { return LoadedExport(result, lowered, context, staged.measured.back()); });
    Evaluation& evaluation = result.evaluation.emplace(
        evaluate(result, lowered, model, context.part(document.packsWeights ? 0.5 : 0.1, 0.9)));
    evaluation.bytes = totalSize(staged.measured);
    if (context.evaluator)
        evaluation.accuracy.evaluator = result.corpus->evaluatorOn(
            formats().at(document.format()).isQuantized ? staged.files : staged.measured, context.part(0.9, 0.9));
    const Context last = context.part(0.9, 1, kVerifying);
    const Diagnostics ofRuns = checkRuns(result, lowered, model, last);
    concludeEvaluation(result, result.corpus->evaluation());
    if (evaluation.goalMet == false && isFile(output)) {
        for (const Path& file : staged.files) std::filesystem::remove(file);
        const Path other = freeNameBeside(output, formats().at(document.format()));
        staged = stage(document, lowered, delivery.draftOf(other), scratch.path(), context.quiet());
        evaluation.findings.push_back(warning(kEarlierKept, output.filename().string(), other.filename().string()));
    }
    std::ranges::copy(ofRuns, std::back_inserter(evaluation.findings));
    std::ranges::copy(findBetterPreprocessing(result, last), std::back_inserter(evaluation.findings));
    std::ranges::copy(staged.findings, std::back_inserter(evaluation.findings));

    if (Deployment(document.target).isOnnxRuntime())
        std::ranges::copy(checkRuntimeVersion(lowered), std::back_inserter(evaluation.findings));

    context.check();
    result.exportedFiles.clear();
    for (const Path& file : staged.files)
        result.exportedFiles.insert(result.exportedFiles.begin(), output.parent_path() / file.filename());
    return result;
}

Document verify(const Document& document, const Context& context) {
    const ScratchFolder scratch;
    Delivery unused;
    Document result = draftExport(document, scratch.path() / "model.onnx", unused, context);
    result.exportedFiles = document.exportedFiles;
    return result;
}

Document verifyOrMeasure(Document document, const Context& context) {
    try {
        return verify(document, context);
    } catch (const Error& error) {
        document.runFindings.push_back(error.diagnostic());
        return measureAccuracy(document, context);
    }
}

}  // namespace equant
