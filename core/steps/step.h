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

/// What the engine lends to a step that searches among variants of the whole model.
struct SearchWork {
    Document& draft;
    const FitSamples& samples;
    const Observer& observer;
    std::optional<double> seconds;
    double repairSeconds = 0;  ///< what the default preset's steps have taken, or would take
    size_t measuredSamples = 0;
    Feed timingSample;
    const Examiner* examiner = nullptr;  ///< of `samples`, where the goal bounds the task's metric
    bool measuresSlowly = false;         ///< the user's evaluator runs for each point
    /// Fills in a point's accuracy and time, for a document with another plan.
    std::function<void(TradeOff&, const Document&, const Plan&, const Context&)> measure;
    std::function<std::vector<SplitSuggestion>(const Document&, const Context&)> suggestSplits;
    std::function<Document(const Document&, const Edit&, const Context&)> edited;
};

/// One step of the pipeline. It has exactly one of `rewrite`, `refine` and `search`.
struct Step {
    enum class Stage {
        Baseline,  ///< makes the first plan
        Repair,    ///< runs before the scales are final
        Learning,  ///< learns what belongs to particular scales, so it runs once they are final
        Search,    ///< runs last, and keeps what it has measured to be best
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
    std::function<bool(const Recipe&)> needsSamples = [](const Recipe&) { return true; };

    /// Changes the plan. With several candidates it is called for each, and the best counts.
    std::function<PassReport(const StepWork&, const Context&)> refine;
    std::function<size_t()> candidates = [] { return 1; };

    std::function<StepReport(const SearchWork&, const Context&)> search;

    [[nodiscard]] bool runsIn(const Recipe& recipe) const;
};

/// In the order in which they run.
Registry<Step>& steps();

// The steps that an edit or a command stands for.
constexpr const char* kEqualizeStep = "equalize";
constexpr const char* kSplitLayersStep = "split-layers";
constexpr const char* kTrainStep = "train";
constexpr const char* kOptimizeSpeedStep = "optimize-speed";
constexpr const char* kReachGoalStep = "reach-goal";

/// Whether the recipe has the repairs tried. They cost nothing at run time, so a goal does that in any preset.
bool wantsRepairs(const Recipe& recipe);
std::vector<const Step*> stepsOf(const Recipe& recipe);

/// Runs a step's rewrite on the draft's graph, and forgets the statistics that it outdates.
PassReport applyRewrite(const Step& step, const StepWork& work, const Context& context);

}  // namespace equant
