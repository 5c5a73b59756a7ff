#include "core/steps/recipe_checks.h"

#include "core/base/text.h"
#include "core/quant/deployment.h"
#include "core/runtime/openvino.h"
#include "core/steps/step.h"
#include "core/tasks/box_layout.h"

namespace equant {
namespace {

constexpr Message kUnknownStep{"unknown-step", "There is no step named '%1'.", "Did you mean '%2'?"};
constexpr Message kNothingQuantized{"nothing-quantized", "Both weights and activations are to stay in float.",
                                    "Choose a width for one of them, or use 'equant transform'."};

constexpr Message kNotForThisCommand{"idle-setting", "'%1' has no effect on this command."};
constexpr Message kStepIsOff{"idle-setting", "'%1' has no effect, since the step '%2' does not run."};
constexpr Message kStepInsists{"idle-setting",
                               "'%1' has no effect, since other settings decide whether that step runs."};
constexpr Message kWeightsArePacked{"idle-setting",
                                    "'%1' has no effect, since a language model's weights are packed in one pass."};
constexpr Message kNoImages{"idle-setting", "'%1' has no effect, since the samples are not images.",
                            "Arrays go to the model as they are, unless they hold bytes for a float input."};
constexpr Message kNoTexts{"idle-setting", "'%1' has no effect, since the samples are not texts."};
constexpr Message kNoRecordings{"idle-setting", "'%1' has no effect, since the samples are not recordings."};
constexpr Message kNoFilterBanks{"idle-setting", "'%1' has no effect, since the model gets no filter banks."};
constexpr Message kNoSteps{"idle-setting",
                           "'%1' has no effect, since these samples do not run step by step in that way."};
constexpr Message kNoData{"idle-setting", "'%1' has no effect, since there is no data."};
constexpr Message kRawPixels{"idle-setting", "'%1' has no effect, since the model takes the pixels as whole numbers."};
constexpr Message kNoSamplesToLabel{"idle-setting", "'%1' has no effect, since no data goes with it."};
constexpr Message kNothingToCutShort{"idle-setting",
                                     "'%1' has no effect, since only the calibration runs, and that always finishes."};
constexpr Message kNothingRandom{"idle-setting", "'%1' has no effect, since this run makes no random choice."};
constexpr Message kNotForThisEdit{"idle-setting", "'%1' has no effect in an edit of the kind '%2'."};

constexpr Message kNoOpenVino{"idle-setting", "'%1' has no effect, since OpenVINO 2026 or later is not installed.",
                              "Install it with: %2"};

bool runsIn(const Recipe& recipe, const Step& step, Purpose purpose) {
    if (purpose == Purpose::Transform) return step.rewrite && step.runsIn(recipe);
    const auto runsIt = [&](const Edit& edit) {
        return edit == edits::RunStep{step.name} ||
               (step.name == kEqualizeStep && std::holds_alternative<edits::EqualizePair>(edit)) ||
               (step.name == kSplitLayersStep && std::holds_alternative<edits::SplitLayer>(edit));
    };
    return step.runsIn(recipe) || std::ranges::any_of(recipe.edits, runsIt);
}

const Step* ownerOf(const Option& option) {
    for (const Step& step : steps()) {
        if (step.options && step.options->key == option.group()) return &step;
    }
    return nullptr;
}

bool serves(const Option& option, Purpose purpose, const Recipe& recipe) {
    const std::string group = option.group();
    const bool readsSamples = option.key == "data.path" || contains(SequenceOptions::kKeys, group) ||
                              isOneOf(group, {"preprocessing", "samples", "seed"});
    const bool places = isOneOf(group, {"target", "weights", "activations"});
    const auto triesQuantizers = [&](const Step* step) {
        return step->rewrite && step->options && step->needsSamples(recipe);
    };
    switch (purpose) {
        case Purpose::Collect: return readsSamples || places || group == "statistics";
        case Purpose::Compare:
            return readsSamples || isOneOf(group, {"data", "goal", "timing"}) || contains(kJudgingKeys, group);
        case Purpose::Transform:
            return readsSamples || group == "preset" || ownerOf(option) != nullptr ||
                   ((places || isOneOf(group, {"granularity", "blockSize"})) &&
                    std::ranges::any_of(stepsOf(recipe), triesQuantizers));
        default: return true;
    }
}

/// Whether the option is the very thing that turns its step off.
bool turnsOff(const Step& step, const Option& option, Recipe recipe) {
    const bool insisted = step.insists && step.insists(recipe).has_value();
    setOption(recipe, option.key, optionOf({}, option.key).value);
    return insisted && !step.insists(recipe).has_value();
}

const Message* idleByData(const Option& option, const Recipe& recipe, const Graph& model, const Samples& samples) {
    if (option.key == "evaluationData.labels" && recipe.evaluationData.empty()) return &kNoSamplesToLabel;
    if (isOneOf(option.key, {"tokenizer", "maxTokens"}) && samples.tokenizer() == nullptr) return &kNoTexts;
    if (isOneOf(option.key, {"audio", "audioWindow", "sampleRate", "frameSize", "frameOverlap"}) &&
        samples.sampleRate() == 0)
        return &kNoRecordings;
    if (isOneOf(option.key, {"state", "frameSize", "frameOverlap", "encoder"}) && samples.rollout() == nullptr)
        return &kNoSteps;
    const AudioForm audio = recipe.sequence.audio != AudioForm::Auto
                                ? recipe.sequence.audio
                                : samples.feeding().description.audio.value.value_or(AudioFeatures()).form;
    if (option.key == "audioWindow" && !AudioFeatures{audio}.isFilterBanks()) return &kNoFilterBanks;
    if (option.key == "encoder" && !followsEncoder(model)) return &kNoSteps;
    if (recipe.data.empty() && !recipe.hasRanges() && isOneOf(option.key, {"preset", "optimize", "samples"}) &&
        option.value[0] != "fast")
        return &kNoData;
    const bool isNormalization = isOneOf(option.key, {"preprocessing.mean", "preprocessing.deviation"});
    const auto takesBytes = [](const ValueInfo& input) { return !isFloating(input.type); };
    if (isNormalization && samples.areImages() && std::ranges::all_of(model.inputs, takesBytes)) return &kRawPixels;
    return nullptr;
}

const Message* idleByWork(const Option& option, const Recipe& recipe, Purpose purpose) {
    if (purpose == Purpose::Compare && option.key == "target") {
        const Target target = loadTarget(recipe.target);
        if (target.runtime == kOpenVino) return Deployment(target).isReal() ? nullptr : &kNoOpenVino;
    }
    if (purpose == Purpose::Pack) {
        const bool isOfPipeline = isOneOf(option.key, {"calibrator", "percentile"}) ||
                                  (ownerOf(option) != nullptr && option.group() != "speed");
        if (isOfPipeline) return &kWeightsArePacked;
        return option.key == "blockSize" && recipe.hasFourBits() ? nullptr : option.idle;
    }
    if (!serves(option, purpose, recipe)) return &kNotForThisCommand;
    const bool onlyCalibrates = purpose != Purpose::Quantize || (stepsOf(recipe).size() == 1 && recipe.edits.empty());
    if (option.key == "goal.timeLimit" && onlyCalibrates) return &kNothingToCutShort;
    if (option.key == "seed" && purpose != Purpose::Transform && onlyCalibrates && recipe.samples == 0)
        return &kNothingRandom;
    return option.idle;
}

}  // namespace

void validate(const Recipe& recipe) {
    for (const Option& option : optionsOf(recipe)) option.check();
    if (recipe.task.decode != kAutomatic && extensionOf(recipe.task.decode) != ".json")
        std::ignore = loadBoxLayout(recipe.task.decode);
    if (recipe.weights == Precision::Float && !recipe.hasRanges()) throw Error(failure(kNothingQuantized));
    for (const auto& [name, on] : recipe.steps) {
        if (steps().find(name) == nullptr) throw Error(failure(kUnknownStep, name, closestTo(name, steps().names())));
    }
    for (const Edit& edit : recipe.edits) {
        if (const auto* run = std::get_if<edits::RunStep>(&edit); run != nullptr && run->step)
            std::ignore = steps().at(*run->step);
        if (const auto* set = std::get_if<edits::SetCalibrator>(&edit); set != nullptr && set->calibrator)
            std::ignore = calibrators().at(*set->calibrator);
    }
}

Diagnostics idleSettings(const Recipe& recipe, Purpose purpose, const Graph& model, const Samples& samples,
                         const ModelDescription& description) {
    Diagnostics findings;
    Recipe usual{.preprocessing = description.pixels.value.value_or(Preprocessing())};
    // Every recipe that an earlier version saved holds this preset.
    if (!samples.areImages() && recipe.preprocessing == preprocessingPreset("unit"))
        usual.preprocessing = recipe.preprocessing;
    if (!samples.areImages() && recipe.preprocessing != usual.preprocessing &&
        recipe.preprocessing != Preprocessing()) {
        findings.push_back(warning(kNoImages, "preprocessing"));
        usual.preprocessing = recipe.preprocessing;
    }
    for (const Option& option : changedOptions(recipe, usual)) {
        const Step* step = ownerOf(option);
        if (step != nullptr && !runsIn(recipe, *step, purpose)) {
            if (!turnsOff(*step, option, recipe)) findings.push_back(warning(kStepIsOff, option.key, step->name));
        } else if (const Message* reason = idleByWork(option, recipe, purpose)) {
            findings.push_back(reason == &kNoOpenVino ? warning(*reason, option.key, kInstallOpenVino)
                                                      : warning(*reason, option.key));
        } else if (const Message* ofData = idleByData(option, recipe, model, samples)) {
            findings.push_back(warning(*ofData, option.key));
        }
    }
    for (const auto& [name, on] : recipe.steps) {
        if (steps().at(name).runsIn(recipe) != on) findings.push_back(warning(kStepInsists, "steps." + name));
    }
    if (purpose != Purpose::Quantize && purpose != Purpose::Pack && !recipe.edits.empty())
        findings.push_back(warning(kNotForThisCommand, "edits"));
    for (const Edit& edit : recipe.edits) {
        for (const std::string& key : edit.idleKeys) findings.push_back(warning(kNotForThisEdit, key, edit.kind()));
    }
    return findings;
}

}  // namespace equant
