#pragma once

#include "core/base/text.h"
#include "core/calibrate/calibrator.h"
#include "core/data/samples/samples.h"
#include "core/document/edits.h"
#include "core/document/step_options.h"
#include "core/export/format.h"
#include "core/goals/goal.h"
#include "core/planner/policy.h"
#include "core/runtime/timing.h"
#include "core/tasks/task_options.h"

#include <bit>

namespace equant {

enum class Preset { Fast, Balanced, Best };
constexpr auto enumNames(Preset) { return namesOf("fast", "balanced", "best"); }

constexpr Message kOnlyForBlocks{"idle-setting",
                                 "'%1' has no effect, since only 4-bit weights with float activations have blocks."};
constexpr Message kNoActivationRanges{"idle-setting", "'%1' has no effect, since the activations stay in float."};
constexpr Message kRangesAtRunTime{"idle-setting", "'%1' has no effect, since the ranges are taken at run time."};
constexpr Message kNoWeightScales{"idle-setting", "'%1' has no effect, since the weights stay in float."};
constexpr Message kOtherCalibrator{"idle-setting", "'%1' has no effect with the calibrator that is chosen."};

constexpr Message kNothingNarrow{"idle-setting", "'%1' has no effect, since nothing has 4 bits."};
constexpr Message kNoEvaluator{"idle-setting", "'%1' has no effect, since there is no evaluator."};

template <class Enum>
Names autoOrAny() {
    Names names = allNames<Enum>();
    names.insert(names.begin(), kAutomatic);
    return names;
}

inline Names weightWidths() {
    Names names = autoOrAny<Precision>();
    std::erase(names, nameOf(Precision::Dynamic));
    return names;
}

/// Declares an option that is spelled "auto" while it is not set.
template <class Enum>
void autoField(auto& field, const char* key, std::optional<Enum>& value, const Label& label,
               Names (*choices)() = autoOrAny<Enum>) {
    std::string name = value ? nameOf(*value) : kAutomatic;
    field(key, name, label, Choices{choices});
    if (name == (value ? nameOf(*value) : kAutomatic)) return;
    if (!contains(choices(), name)) refuseName(key, name, choices());
    value = parseEnum<Enum>(name);
}

constexpr const char* kTrainStep = "train";

/// The options that say how a model's answers are judged.
inline constexpr std::array kJudgingKeys{"task", "decode", "classNames", "evaluator", "evaluatorTimeout"};

/// Everything that decides what comes out. The command line, the wizard and the studio all just build one.
struct Recipe {
    Preset preset = Preset::Balanced;
    std::string target = "ort";
    std::optional<std::string> format;
    std::optional<Precision> weights;
    std::optional<Precision> activations;
    std::optional<Granularity> granularity;
    int64_t blockSize = 32;
    bool wideEnds = false;
    std::string calibrator = kAutoCalibrator;
    double percentile = 99.999;
    Names keepFloat;
    TaskOptions task;
    std::string evaluator;  ///< a command; it runs only if the caller puts it into the Context
    double evaluatorTimeout = 3600;
    Goal goal;
    std::optional<Aim> optimize;
    TimingOptions timing;

    DataSpec data;
    DataSpec evaluationData;
    Preprocessing preprocessing;
    SequenceOptions sequence;
    size_t samples = 0;
    uint64_t seed = 0;
    std::vector<Path> statistics;

    std::map<std::string, bool> steps;  ///< by step name: turns steps on or off, whatever the preset says
    StepOptions options;
    std::vector<Edit> edits;

    [[nodiscard]] bool hasRanges() const {
        return activations != Precision::Float && activations != Precision::Dynamic;
    }
    /// Whether the planner chooses each layer's form. Otherwise all have the widths as they are given.
    [[nodiscard]] bool plans() const {
        const bool trains = steps.contains(kTrainStep) && steps.at(kTrainStep);
        return (hasRanges() || !data.empty()) && (optimize || goal.isSet() || (!weights && !activations && !trains));
    }
    [[nodiscard]] Precision narrowestWeights() const {
        return weights.value_or(optimize == Aim::Size || goal.maxSize ? Precision::Int4 : Precision::Int8);
    }
    /// What the layers' weights have before the planner runs. 8-bit kernels need 8-bit weights.
    [[nodiscard]] Precision startingWeights() const {
        const bool hasKernels =
            activations.value_or(Precision::Int8) == Precision::Int8 || activations == Precision::Dynamic;
        return plans() && hasKernels && !wideEnds && narrowestWeights() == Precision::Int4 ? Precision::Int8
                                                                                           : narrowestWeights();
    }
    [[nodiscard]] bool hasFourBits() const {
        return narrowestWeights() == Precision::Int4 || activations == Precision::Int4;
    }
    void setRuns(const std::string& step, bool on) { steps[step] = on; }

    bool operator==(const Recipe&) const = default;
    void fields(auto& field) {
        const IdleIf withoutRanges{!hasRanges(),
                                   activations == Precision::Float ? kNoActivationRanges : kRangesAtRunTime};
        field("preset", preset,
              Label{"Effort", "fast only calibrates; balanced adds the repairs; best adds learned rounding."});
        field("target", target, Label{"Target", "Where the model will run: a built-in name, or a .json rule file."},
              Choices{targetNames, true});
        field("format", format, Label{"Format", "One of the target's formats. By default, its first."},
              Choices{[] { return formats().names(); }});
        autoField(
            field, "weights", weights,
            Label{"Weights",
                  "Their width. 'auto' chooses for each layer. A width alone holds for all layers; with an aim or "
                  "a goal, it is the narrowest."},
            weightWidths);
        autoField(
            field, "activations", activations,
            Label{"Activations",
                  "The width of the tensors between the layers. dynamic takes 8 bits, and their ranges at run time. "
                  "With dynamic or float, no data is needed."});
        field("granularity", granularity,
              Label{"Weight scales",
                    "One for each tensor or for each channel. By default, the finest that the target has."},
              IdleIf{weights == Precision::Float, kNoWeightScales});
        field("blockSize", blockSize,
              Label{"Group size", "How many weights share a scale, for int4 with float activations."},
              Limits{.least = 16,
                     .most = 256,
                     .rule = [](double size) { return std::has_single_bit(uint64_t(size)); },
                     .ruleText = "16 | 32 | 64 | 128 | 256"},
              IdleIf{narrowestWeights() != Precision::Int4 || (hasRanges() && !plans()) ||
                         granularity == Granularity::Tensor,
                     kOnlyForBlocks});
        field("wideEnds", wideEnds,
              Label{"8-bit ends", "Keeps the first and the last layers at 8 bits, where the others have 4."},
              IdleIf{!hasFourBits(), kNothingNarrow});
        field("calibrator", calibrator, Label{"Calibrator", "How ranges are chosen. 'auto' picks for each tensor."},
              Choices{[] { return calibrators().names(); }}, withoutRanges);
        field("percentile", percentile, Label{"Percentile", "For the calibrator of that name."}, Limits::above(50, 100),
              withoutRanges,
              IdleIf{calibrator != kPercentile && calibrator != kAutoCalibrator && edits.empty(), kOtherCalibrator});
        field("keepFloat", keepFloat, Label{"Keep in float", "The nodes that are not quantized."});
        field("data", data)("evaluationData", evaluationData)("preprocessing", preprocessing);
        sequence.fields(field);
        field(
            "samples", samples,
            Label{"Samples",
                  "Use only this many, picked at random; 0 uses all. When quantizing, the rest measure the accuracy."});
        field("seed", seed, Label{"Seed", "For every random choice."});
        field("statistics", statistics,
              Label{"Saved statistics", "Files of statistics that were collected earlier. They are merged."});
        autoField(
            field, "optimize", optimize,
            Label{"Optimize",
                  "speed, as 'auto' does, gives the fastest model that is accurate enough, and size the smallest. "
                  "accuracy gives the most accurate one that is as fast as with all layers in integers."});
        task.fields(field);
        field("evaluator", evaluator,
              Label{"Evaluator",
                    "Your own metric: a command that gets a model's path as its last argument, and ends its output "
                    "with a line of one number, higher being better."});
        field("evaluatorTimeout", evaluatorTimeout, Label{"Evaluator's time limit", "In seconds, for each call."},
              Limits::above(0, 1e7), IdleIf{evaluator.empty(), kNoEvaluator});
        field("timing", timing)("goal", goal)("steps", steps);
        options.fields(field);
        field("edits", edits);
    }
};

std::vector<Option> optionsOf(Recipe recipe);
Option optionOf(const Recipe& recipe, std::string_view key);
/// Takes the value as it is typed. Throws if that is no value of the option's type.
void setOption(Recipe& recipe, std::string_view key, const Names& value);
/// The options that are not as in `usual`.
std::vector<Option> changedOptions(const Recipe& recipe, const Recipe& usual = {});

/// A hash of the settings that the planner goes by. Paths are left out, since they differ between machines.
std::string settingsOf(const Recipe& recipe);

/// Calls `change` for each path that is not empty.
void changePaths(Recipe& recipe, const std::function<Path(const Path&)>& change);
Recipe withAbsolutePaths(Recipe recipe);

}  // namespace equant
