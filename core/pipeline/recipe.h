#pragma once

#include "core/data/samples.h"
#include "core/passes/options.h"
#include "core/quant/plan.h"
#include "core/search/goal.h"
#include "core/train/options.h"

namespace equant {

enum class Preset { Fast, Balanced, Best };
constexpr auto enumNames(Preset) { return namesOf("fast", "balanced", "best"); }

/// The steps of the pipeline, in the order in which they run.
enum class Step {
    Calibrate,
    Smooth,
    ChooseCalibrator,
    CorrectBias,
    CleanChannels,
    AbsorbBias,
    Equalize,
    SplitChannels,
    SplitLayers,
    ClipWeights,
    LearnRounding,
    Train,
    ReachGoal,
};
constexpr auto enumNames(Step) {
    return namesOf("calibrate", "smooth", "choose-calibrator", "correct-bias", "clean-channels", "absorb-bias",
                   "equalize", "split-channels", "split-layers", "clip-weights", "learn-rounding", "train",
                   "reach-goal");
}
std::vector<Step> allSteps();
/// Whether the step rewrites the float graph.
bool isFloatPass(Step step);
/// A step's title (`problem`) and one sentence on what it does (`remedy`).
const Message& describe(Step step);

enum class EditKind {
    Quantize,       ///< `nodes`, also ones that placement left in float; with `weights`, `inputs` and `outputs`
    Dequantize,     ///< `nodes`, or the whole graph if there are none
    Restore,        ///< `nodes`, or the whole graph if there are none
    SetPrecision,   ///< `weights` and `activations` of `nodes`; `activations` of `tensors`
    SetCalibrator,  ///< `calibrator` for the tensors around `nodes`, and for `tensors`
    SetRange,       ///< `range` for `tensors`
    EqualizePair,   ///< the pairs that hold one of `nodes` or `tensors`
    SplitLayer,     ///< `nodes`, with `threshold`
    RunStep,        ///< `step`, judged like any other, on top of the model as it stands
    Adopt,          ///< `widenings`, in place of those that the search for a goal chose
};
constexpr auto enumNames(EditKind) {
    return namesOf("quantize", "dequantize", "restore", "set-precision", "set-calibrator", "set-range", "equalize-pair",
                   "split-layer", "run-step", "adopt");
}

/// A change by hand, applied after the steps.
struct Edit {
    EditKind kind = EditKind::Dequantize;
    Names nodes;
    Names tensors;
    std::optional<Precision> weights;
    std::optional<Precision> activations;
    std::vector<Precision> inputs;  ///< by slot; slots beyond the list take the recipe's
    std::vector<Precision> outputs;
    std::optional<Calibrator> calibrator;
    std::optional<Range> range;
    std::optional<double> threshold;  ///< absent: half of the layer's largest weight
    std::optional<Step> step;
    std::vector<Widening> widenings;

    bool operator==(const Edit&) const = default;
    void fields(auto& field) {
        field("kind", kind)("nodes", nodes)("tensors", tensors)("weights", weights)("activations", activations);
        field("inputs", inputs)("outputs", outputs)("calibrator", calibrator)("range", range)("threshold", threshold);
        field("step", step)("widenings", widenings);
    }
};

/// Everything that decides what comes out. The command line, the wizard and the studio all just build one.
struct Recipe {
    Preset preset = Preset::Balanced;
    std::string target = "ort";          ///< a built-in name, or the path of a rule file
    std::optional<ExportFormat> format;  ///< absent takes the target's first
    Precision weights = Precision::Int8;
    Precision activations = Precision::Int8;
    std::optional<Granularity> granularity;  ///< absent takes the target's finest
    int64_t blockSize = 32;
    Calibrator calibrator = Calibrator::Auto;
    double percentile = 99.999;
    Names keepFloat;
    Goal goal;

    DataSpec data;
    DataSpec evaluationData;
    Preprocessing preprocessing;
    size_t samples = 0;  ///< how many of `data` calibrate; 0 for all
    uint64_t seed = 0;
    std::vector<Path> statistics;  ///< saved earlier; merged, they stand in for a pass over `data`

    std::map<std::string, bool> steps;  ///< by step name: turns steps on or off, whatever the preset says
    SmoothOptions smooth;
    EqualizeOptions equalize;
    SplitOptions split;
    RoundingOptions rounding;
    TrainingOptions training;
    std::vector<Edit> edits;

    [[nodiscard]] bool runs(Step step) const;
    void setRuns(Step step, bool on) { steps[nameOf(step)] = on; }
    /// Refuses values that are out of range, naming the key.
    void validate() const;

    bool operator==(const Recipe&) const = default;
    void fields(auto& field) {
        field("preset", preset)("target", target)("format", format)("weights", weights)("activations", activations);
        field("granularity", granularity)("blockSize", blockSize)("calibrator", calibrator)("percentile", percentile);
        field("keepFloat", keepFloat)("data", data)("evaluationData", evaluationData)("preprocessing", preprocessing);
        field("samples", samples)("seed", seed)("steps", steps)("equalize", equalize)("split", split);
        field("rounding", rounding)("training", training)("edits", edits)("goal", goal)("smooth", smooth);
        field("statistics", statistics);
    }
};

Recipe withAbsolutePaths(Recipe recipe);

/// In a recipe file, a relative path starts at the file's folder.
Recipe loadRecipe(const Path& file);
void saveRecipe(const Recipe& recipe, const Path& file);
std::string recipeText(const Recipe& recipe);

/// The shell command that gives the same model. Where the recipe holds more than flags can say, the command reads it
/// from `recipeFile`, which the caller then has to save.
std::string commandLine(const Recipe& recipe, const Path& model, const Path& output, const Path& recipeFile);
bool needsRecipeFile(const Recipe& recipe);

}  // namespace equant
