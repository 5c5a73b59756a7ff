#pragma once

#include "core/data/samples/sample_roles.h"
#include "core/document/document.h"
#include "core/passes/pass_report.h"

namespace equant {

/// Live events of a run. They come from the thread that runs it.
struct Observer {
    std::function<void(const std::string& step)> onStepStarted;
    std::function<void(const StepReport&)> onStepFinished;
    std::function<void(const PairTrial&)> onTrial;
    std::function<void(const TrainingPoint&)> onTraining;
    std::function<void(const TradeOff&)> onTradeOff;
    std::function<void(const Document&)> onCalibrated;  ///< with the first plan, before any repair
};

/// What a step works on. The draft is a copy, which the engine drops if the step does not help.
struct StepWork {
    Document& draft;
    const FitSamples& samples;
    const Observer& observer;
    size_t candidate = 0;
    bool keepsEdits = false;  ///< the plan may hold edits, so what the step does not change has to stay
    Names only;               ///< if there are any, the step is asked to work only on these nodes or tensors
};

/// One step of the pipeline. It has one of `rewrite` and `refine`, unless it is a part of the planner, which the engine
/// runs.
struct Step {
    enum class Stage {
        Baseline,  ///< makes the first plan
        Repair,    ///< runs before the scales are final
        Learning,  ///< learns what belongs to particular scales, so it runs once they are final
        Planning,  ///< measures variants of the whole model
    };
    enum class Plot { None, PairLosses, Curve, TradeOffs };

    std::string name;
    Message about;  ///< its title (`problem`) and one sentence on what it does (`remedy`)
    Stage stage = Stage::Repair;
    Plot plot = Plot::None;
    double cost = 3;  ///< in float passes over the samples, roughly; it paces the progress bar and the time estimate
    double fixedSeconds = 0;
    std::optional<OptionGroup> options;

    /// Whether it runs where the recipe does not switch it. Without this, it runs with the other repairs.
    std::function<bool(const Recipe&)> isUsual;
    /// An answer overrules the recipe's switch.
    std::function<std::optional<bool>(const Recipe&)> insists;
    bool needsWholeModel = false;  ///< it is left out in the branches of an If
    /// What it pays for. It is skipped where the planner has left the model none of that, unless it is asked for.
    enum class Serves { Any, IntegerLayers, Ranges };
    Serves serves = Serves::Any;
    size_t mostPlanningSamples = SIZE_MAX;
    /// Throws, before any sample is read, if the step is bound to fail.
    std::function<void(const Document&)> check;

    bool isJudged = true;       ///< otherwise it is applied whatever it scores
    double leastGainDb = 0.01;  ///< a smaller gain is no more than another order of sums could give
    /// What decides where the gain lies within its standard error.
    enum class Record {
        Unknown,  ///< the gain as it was measured
        Mixed,    ///< it harms about as often as it helps, so it is rolled back
        Good,     ///< it helps nearly all models, so it is applied if the held-out samples are few
    };
    Record record = Record::Unknown;
    /// Whether it is to be judged by the labels, where there are any, and not by the float model.
    std::function<bool(const Recipe&)> learnsLabels;

    /// Changes the float graph. The engine then checks the float output, and plans again.
    std::function<PassReport(Graph&, const StepWork&, const Context&)> rewrite;
    bool isExact = true;  ///< a rewrite that changes the float output is rolled back
    /// It changes weights only by a scale for each channel, which a branch that shares them can follow.
    bool onlyRescales = false;
    std::function<bool(const Recipe&)> needsSamples = [](const Recipe&) { return true; };

    /// Changes the plan. With several candidates it is called for each, and the best counts.
    std::function<PassReport(const StepWork&, const Context&)> refine;
    std::function<size_t()> candidates = [] { return 1; };

    [[nodiscard]] bool runsIn(const Recipe& recipe) const;
};

/// In the order in which they run.
Registry<Step>& steps();

// The steps that an edit or a command stands for.
constexpr const char* kEqualizeStep = "equalize";
constexpr const char* kSplitLayersStep = "split-layers";
constexpr const char* kLearnRoundingStep = "learn-rounding";
constexpr const char* kOptimizeSpeedStep = "optimize-speed";
constexpr const char* kReachGoalStep = "reach-goal";

/// Whether the recipe has the repairs tried.
bool wantsRepairs(const Recipe& recipe);
std::vector<const Step*> stepsOf(const Recipe& recipe);

/// Runs a step's rewrite on the draft's graph, and forgets the statistics that it outdates.
PassReport applyRewrite(const Step& step, const StepWork& work, const Context& context);

}  // namespace equant
