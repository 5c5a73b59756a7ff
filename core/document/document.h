#pragma once

#include "core/analysis/layer_errors.h"
#include "core/calibrate/statistics.h"
#include "core/document/recipe.h"
#include "core/export/verification.h"
#include "core/passes/options.h"
#include "core/speed/profile.h"
#include "core/train/options.h"

namespace equant {

enum class Verdict {
    Applied,  ///< not judged: the baseline, or something asked for by name
    Kept,
    RolledBack,
    NoChange,  ///< it found nothing to do
};
constexpr auto enumNames(Verdict) { return namesOf("applied", "kept", "rolled-back", "no-change"); }

/// A record for the user. Later work never reads it.
struct StepReport {
    std::string step;
    Verdict verdict = Verdict::Applied;
    double seconds = 0;
    std::optional<double> scoreDb;  ///< on the held-out samples, with the step applied
    std::optional<double> gainDb;
    size_t heldOut = 0;
    bool weak = false;  ///< too few held-out samples for the verdict to mean much
    Names changed;
    std::vector<Diagnostic> notes;

    void fields(auto& field) {
        field("step", step)("verdict", verdict)("seconds", seconds)("scoreDb", scoreDb)("gainDb", gainDb);
        field("heldOut", heldOut)("weak", weak)("changed", changed)("notes", notes);
    }
};

/// Which samples a figure was measured on.
enum class SampleOrigin {
    EvaluationData,
    UnusedSamples,
    CalibrationSamples,
    PartlyCalibrationSamples,
    NoSamples,
    GivenSamples
};
constexpr auto enumNames(SampleOrigin) {
    return namesOf("evaluation-data", "unused-samples", "calibration-samples", "partly-calibration-samples",
                   "no-samples", "given-samples");
}
/// "%1 evaluation samples, which nothing was fitted to", and the like.
const Message& describe(SampleOrigin origin);

struct Evaluation {
    Accuracy accuracy;
    SampleOrigin origin = SampleOrigin::CalibrationSamples;
    bool simulated = false;  ///< the target's runtime is not here, so the graph ran literally in ONNX Runtime
    size_t weightedLayers = 0;
    size_t quantizedLayers = 0;
    std::optional<size_t> integerLayers;  ///< those that also compute in integers
    size_t samplesRead = 0;               ///< of the recipe's data, whatever they served for
    std::optional<double> floatWeights;   ///< the percentage of all weights that the model still stores in float
    std::string runtime;                  ///< that gave the figures, unless it was ONNX Runtime
    uint64_t floatBytes = 0;
    uint64_t bytes = 0;  ///< of the QDQ model; an estimate until it is verified
    // The rest is filled in by verification.
    std::optional<Latency> latency;
    std::optional<KernelCount> kernels;
    std::map<std::string, Shape> inputShapes;  ///< of the first sample
    std::vector<Diagnostic> findings;
    std::optional<bool> goalMet;  ///< absent without a goal, unless the floor was missed

    void fields(auto& field) {
        field("accuracy", accuracy)("origin", origin)("simulated", simulated)("weightedLayers", weightedLayers);
        field("quantizedLayers", quantizedLayers)("floatBytes", floatBytes)("bytes", bytes)("latency", latency);
        field("kernels", kernels)("floatWeights", floatWeights)("findings", findings);
        field("runtime", runtime)("inputShapes", inputShapes)("integerLayers", integerLayers);
        field("samplesRead", samplesRead)("goalMet", goalMet);
    }
};

/// An earlier run, kept for comparison.
struct RunRecord {
    Recipe recipe;
    Evaluation evaluation;
    std::vector<LayerError> layerErrors;  ///< these two as far as they were measured
    std::vector<TimeComparison> layerTimes;
    Path foreign;
    std::vector<TradeOff> points;              ///< those that its planner measured
    std::map<std::string, std::string> forms;  ///< of its layers, as ShippedForm spells them

    void fields(auto& field) {
        field("recipe", recipe)("evaluation", evaluation)("layerErrors", layerErrors)("layerTimes", layerTimes);
        field("foreign", foreign)("points", points)("forms", forms);
    }
};

struct SplitSuggestion {
    std::string node;
    double threshold = 0;
    double gainDb = 0;  ///< measured on the held-out samples
    uint64_t addedMacs = 0;

    void fields(auto& field) { field("node", node)("threshold", threshold)("gainDb", gainDb)("addedMacs", addedMacs); }
};

/// An edit that answers one cause of harm, with what it was measured to gain and to cost.
struct Remedy {
    std::string node;
    Diagnostic cause;
    Diagnostic action;
    Edit edit;
    double gainDb = 0;
    std::optional<double> addedTimePercent;
    int64_t addedBytes = 0;

    void fields(auto& field) {
        field("node", node)("cause", cause)("action", action)("edit", edit)("gainDb", gainDb);
        field("addedTimePercent", addedTimePercent)("addedBytes", addedBytes);
    }
};

struct ModelSource {
    Path file;
    std::vector<Path> files;  ///< the model and its external data
    uint64_t bytes = 0;
    std::string hash;
    int64_t opset = 0;  ///< these two are the file's own, before the import rewrote it; 0 if they were not recorded
    size_t nodes = 0;

    /// Whether the files are still there, and as they were.
    [[nodiscard]] bool isIntact() const;

    void fields(auto& field) {
        field("file", file)("files", files)("bytes", bytes)("hash", hash)("opset", opset)("nodes", nodes);
    }
};

/// What every new plan gets, since a step has found that it helps.
struct Refinements {
    bool correctsBias = false;
    bool clipsWeights = false;

    void fields(auto& field) { field("correctsBias", correctsBias)("clipsWeights", clipsWeights); }
};

std::string hashOf(const std::vector<Path>& files);

class Corpus;

/// A snapshot of the work on one model. Copies share their weights and statistics; a job turns one snapshot into the
/// next, and undo returns to an older one.
struct Document {
    ModelSource source;
    /// Read when the model is opened, and not stored.
    std::shared_ptr<const ModelDescription> description = std::make_shared<const ModelDescription>();
    std::shared_ptr<const Graph> original;  ///< imported and normalized
    std::shared_ptr<const Graph> graph;     ///< after the float passes; the plan refers to this one
    Names helpers;                          ///< the nodes of `original` that the import added
    Recipe recipe;                          ///< with its edits, it reproduces this snapshot
    Target target;
    std::string calibrator = kAutoCalibrator;  ///< the recipe's, or the one that did best on the whole model
    Refinements refinements;
    bool keepsSamplesBack = false;  ///< for the verdict, where the recipe names no others for it
    bool packsWeights = false;      ///< it is a language model that is quantized one layer at a time
    Names triedSteps;               ///< whatever came of them

    /// A file that was quantized elsewhere. Then `graph` and `plan` only describe that file, and no job changes them.
    Path foreign;
    std::optional<Plan> plan;  ///< absent until a recipe has run
    Statistics statistics;
    Statistics originalStatistics;  ///< of `original`, for the tensors that the first calibration looked at
    std::vector<StepReport> steps;
    std::vector<PairInfo> pairs;
    std::vector<PairTrial> trials;
    std::vector<TrainingPoint> trainingCurve;
    std::vector<SplitSuggestion> splitSuggestions;
    std::optional<Frontier> search;          ///< absent unless the planner has run
    std::vector<Sensitivity> sensitivities;  ///< the most sensitive first; empty until a search or the user asks
    std::vector<Diagnostic> modelFindings;   ///< from opening it
    std::vector<Diagnostic> runFindings;     ///< from running the recipe

    std::optional<Evaluation> evaluation;
    std::vector<LayerError> layerErrors;          ///< empty until they are asked for, and after each edit
    std::vector<TimeComparison> layerTimes;       ///< likewise
    std::optional<std::vector<Remedy>> remedies;  ///< likewise; the best first
    std::vector<RunRecord> earlierRuns;
    std::vector<Path> exportedFiles;  ///< by the latest export, the model first

    // Only a project holds these two.
    std::optional<Recipe> draft;  ///< settings that were changed, but not run yet
    Path savedIn;                 ///< the project's folder, by which paths follow it when it is moved

    /// The opened samples and the float model's results on them. Only a cache: it is rebuilt when it is missing.
    std::shared_ptr<Corpus> corpus;

    /// Everything that the user should know, the gravest first.
    [[nodiscard]] std::vector<Diagnostic> findings() const;
    [[nodiscard]] std::optional<bool> goalMet() const { return evaluation ? evaluation->goalMet : std::nullopt; }
    /// For `earlierRuns`. It needs an evaluation.
    [[nodiscard]] RunRecord record() const;
    /// The recipe's, or else the target's first.
    [[nodiscard]] std::string format() const;

    void fields(auto& field) {
        field("source", source)("original", original)("graph", graph)("recipe", recipe)("target", target)("plan", plan);
        field("calibrator", calibrator)("statistics", statistics)("originalStatistics", originalStatistics)(
            "steps", steps)("pairs", pairs);
        field("trials", trials)("trainingCurve", trainingCurve)("splitSuggestions", splitSuggestions);
        field("modelFindings", modelFindings)("runFindings", runFindings)("evaluation", evaluation);
        field("layerErrors", layerErrors)("earlierRuns", earlierRuns)("exportedFiles", exportedFiles);
        field("search", search)("sensitivities", sensitivities)("refinements", refinements)("triedSteps", triedSteps);
        field("layerTimes", layerTimes)("foreign", foreign)("remedies", remedies)("keepsSamplesBack", keepsSamplesBack);
        field("packsWeights", packsWeights)("helpers", helpers)("draft", draft)("savedIn", savedIn);
    }
};

/// Whether an edit has left the model as it was.
bool isSameModel(const Document& before, const Document& after);
/// Findings that differ only in their node become one, which lists the nodes.
std::vector<std::pair<Diagnostic, Names>> groupedFindings(const std::vector<Diagnostic>& findings);

/// These throw the error that a job would: for a model that can only be inspected, and for a document that has not
/// been quantized.
void requireQuantizable(const Document& document);
void requirePlan(const Document& document);

}  // namespace equant
