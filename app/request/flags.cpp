#include "app/request/flags.h"
#include "core/base/text.h"
#include "core/spelling/spellings.h"
#include "core/steps/step.h"

namespace equant::cli {
namespace {

using Text = std::string;

/// `PATH`, or `INPUT=PATH` for one input of several.
void setData(DataSpec& data, const Names& values) {
    data.path.clear();
    data.inputs.clear();
    data.morePaths.clear();
    for (const Text& value : values) {
        const size_t equals = value.find('=');
        if (std::error_code ignored; equals == Text::npos || std::filesystem::exists(value, ignored)) {
            (data.path.empty() ? data.path : data.morePaths.emplace_back()) = value;
        } else {
            data.inputs[value.substr(0, equals)] = value.substr(equals + 1);
        }
    }
}

/// What giving a flag means beyond its own key.
void imply(Recipe& recipe, const Text& key, const std::map<Text, Text>& given) {
    if (key == "preprocessing.crop" && !recipe.preprocessing.crops() && !given.contains("preprocessing.fit"))
        recipe.preprocessing.fit = Fit::Crop;
    if (key == "smooth.strength") recipe.setRuns("smooth", true);
    if (key == "equalize.method")
        recipe.setRuns(kEqualizeStep, recipe.options.get<EqualizeOptions>().method != EqualizeMethod::Off);
}

Text helpOf(const Option& option) {
    Text help(option.label.help);
    if (option.allowsOthers) help += " Built in: " + joined(option.choices) + ".";
    if (option.isList) return option.kind == Option::Kind::Number ? help : help + " May repeat.";
    const bool hasDefault = !option.value.empty() && !option.value[0].empty() && option.kind != Option::Kind::Switch;
    return hasDefault ? fmt::format("{} Default: {}.", help, option.value[0]) : help;
}

Text typeNameOf(const Option& option) {
    if (option.kind == Option::Kind::Number) return option.isList ? "X[,X,X]" : "X";
    if (option.kind == Option::Kind::Text)
        return option.isList ? (option.key == "timing.shape" ? "INPUT=DIMS" : "NODE") : "NAME";
    return option.kind == Option::Kind::File ? "FILE" : "N";
}

}  // namespace

CLI::Validator sizeInBytes() {
    std::map<Text, double> units{{"b", 1}};
    for (int power = 1; const Text prefix : {"k", "m", "g", "t"}) {
        units[prefix] = units[prefix + "b"] = std::pow(1000, power);
        units[prefix + "i"] = units[prefix + "ib"] = std::pow(1024, power++);
    }
    return (CLI::AsNumberWithUnit(units) & CLI::Range(0.0, 1e19)).description("");
}

template <class T>
CLI::Option* RecipeFlags::add(CLI::App& command, const Text& name, const Text& help,
                              const std::function<void(Recipe&, const T&)>& change) {
    const auto record = [this, change](const T& value) {
        m_changes.emplace_back([change, value](Recipe& recipe) { change(recipe, value); });
    };
    return command.add_option_function<T>(name, record, help)->allow_extra_args(false);
}

CLI::Option* RecipeFlags::addSwitch(CLI::App& command, const Text& name, const Text& help, const Change& change) {
    return command.add_flag_callback(name, [this, change] { m_changes.push_back(change); }, help);
}

template <class T>
CLI::Option* RecipeFlags::addTyped(CLI::App& command, const Option& option) {
    const auto set = [this, key = option.key](Recipe& recipe, const std::vector<T>& values) {
        Names texts = key == "keepFloat" ? recipe.keepFloat : Names();
        for (const T& value : values) texts.push_back(fmt::to_string(value));
        setOption(recipe, key, texts);
        imply(recipe, key, m_given);
        m_given[key] = flagOf(key);
    };
    if (option.isList) return add<std::vector<T>>(command, flagOf(option.key), helpOf(option), set);
    return add<T>(command, flagOf(option.key), helpOf(option),
                  [set](Recipe& recipe, const T& value) { set(recipe, {value}); });
}

CLI::Option* RecipeFlags::addOption(CLI::App& command, const Option& option) {
    CLI::Option* flag = nullptr;
    switch (option.kind) {
        case Option::Kind::Switch: {
            // The flag turns the default round.
            const bool isOn = option.value[0] == "true";
            const Text help =
                isOn ? fmt::format("Turns '{}' off. {}", option.label.title, option.label.help) : helpOf(option);
            const bool isNegated = isOn && !isOneOf(option.key, {"equalize.addScales", "training.useLabels"});
            const Text name = isNegated ? "--no" + flagOf(option.key).substr(1) : flagOf(option.key);
            return addSwitch(command, name, help, [this, key = option.key, name, isOn](Recipe& recipe) {
                setOption(recipe, key, {isOn ? "false" : "true"});
                m_given[key] = name;
            });
        }
        case Option::Kind::Count: flag = addTyped<uint64_t>(command, option); break;
        case Option::Kind::Whole: flag = addTyped<int64_t>(command, option); break;
        case Option::Kind::Number:
            flag = addTyped<double>(command, option)->delimiter(option.isList ? ',' : '\0');
            break;
        default: flag = addTyped<Text>(command, option);
    }
    if (!option.choices.empty() && !option.allowsOthers) flag->check(CLI::IsMember(option.choices));
    return flag->type_name(typeNameOf(option));
}

void RecipeFlags::addGroup(CLI::App& command, const Text& group) {
    for (const Option& option : optionsOf({})) {
        if (option.group() == group && !flagOf(option.key).empty()) addOption(command, option);
    }
}

void RecipeFlags::addSamples(CLI::App& command, const Text& group, DataSpec Recipe::* data, const Text& help) {
    add<Names>(command, flagOf(group + ".path"), help + " May repeat, also as INPUT=PATH.",
               [data](Recipe& recipe, const Names& values) { setData(recipe.*data, values); })
        ->type_name("PATH");
    addOption(command, optionOf({}, group + ".labels"));
}

void RecipeFlags::addPreset(CLI::App& command) {
    addGroup(command, "preset");
    addGroup(command, "optimize");
}

void RecipeFlags::addTiming(CLI::App& command) {
    command.option_defaults()->group("Timing");
    addGroup(command, "timing");
}

void RecipeFlags::addRuntime(CLI::App& command) {
    addOption(command, optionOf({}, "target"))
        ->description("With openvino, measure in OpenVINO, if that is installed. Default: ONNX Runtime.");
}

void RecipeFlags::addData(CLI::App& command, bool withEvaluation) {
    command.option_defaults()->group("Data");
    addSamples(command, "data", &Recipe::data, Text(optionOf({}, "data.path").label.help));
    addOption(command, optionOf({}, "samples"))->check(CLI::PositiveNumber.description(""));
    addGroup(command, "seed");
    if (withEvaluation)
        addSamples(command, "evaluationData", &Recipe::evaluationData, "Samples that only measure the accuracy.");

    command.option_defaults()->group("Text, audio and state");
    for (const char* key : SequenceOptions::kKeys) addGroup(command, key);
    command.get_option("--state")->type_name("OUTPUT=INPUT");

    command.option_defaults()->group("Image preprocessing");
    Names presets;
    for (const auto& [name, preset] : preprocessingPresets()) presets.push_back(name);
    add<Text>(command, flagOf("preprocessing"),
              "A preset, which the options below adjust. Default: what the model's files say, or the labels show.",
              [this](Recipe& recipe, const Text& name) {
                  recipe.preprocessing = preprocessingPreset(name);
                  m_given["preprocessing"] = flagOf("preprocessing");
              })
        ->check(CLI::IsMember(presets))
        ->type_name("NAME");
    add<std::vector<int>>(command, "--size", "Width and height. Default: the model's.",
                          [](Recipe& recipe, const std::vector<int>& sides) {
                              recipe.preprocessing.width = sides.front();
                              recipe.preprocessing.height = sides.back();
                          })
        ->delimiter('x')
        ->expected(1, 2)
        ->allow_extra_args(false)
        ->type_name("WxH");
    addGroup(command, "preprocessing");
}

void RecipeFlags::addStatistics(CLI::App& command) { addOption(command, optionOf({}, "statistics"))->group("Data"); }

void RecipeFlags::addTask(CLI::App& command) {
    command.option_defaults()->group("Task and metric");
    for (const char* key : kJudgingKeys) addGroup(command, key);
    command.get_option("--evaluator")->type_name("COMMAND");
}

void RecipeFlags::addGoal(CLI::App& command) {
    command.option_defaults()->group("Goal");
    addGroup(command, "goal");
    command.get_option("--max-size")
        ->transform(sizeInBytes())
        ->type_name("SIZE")
        ->description("The most accurate model within this size, such as 105MB.");
    command.get_option("--max-time")->type_name("SHARE");
}

void RecipeFlags::addBounds(CLI::App& command) {
    command.option_defaults()->group("Goal");
    for (const Metric& metric : metrics()) addOption(command, optionOf({}, "goal." + metric.name));
}

void RecipeFlags::addQuantization(CLI::App& command) {
    command.option_defaults()->group("Quantization");
    for (const Option& option : optionsOf({})) {
        if (option.key == option.group() && !contains(kJudgingKeys, option.key) &&
            !contains(SequenceOptions::kKeys, option.key) &&
            !isOneOf(option.key, {"preset", "optimize", "samples", "seed", "statistics"}))
            addGroup(command, option.key);
    }
    CLI::Option* perTensor = addSwitch(command, "--per-tensor", "One weight scale for each layer.",
                                       [](Recipe& recipe) { recipe.granularity = Granularity::Tensor; });
    addSwitch(command, "--per-channel", "One for each output channel. This is the default where the target has it.",
              [](Recipe& recipe) { recipe.granularity = Granularity::Channel; })
        ->excludes(perTensor);
}

void RecipeFlags::addSteps(CLI::App& command, bool onlyRewrites) {
    command.option_defaults()->group("Steps");
    for (const Step& step : steps()) {
        if (step.name == kTrainStep || (onlyRewrites && !step.rewrite)) continue;
        if (step.options) addGroup(command, step.options->key);
        // Such a step is turned on and off by its options.
        if (step.insists) continue;
        command.add_flag_function(
            fmt::format("--{0},!--no-{0}", step.name),
            [this, name = step.name](int64_t count) {
                m_changes.emplace_back([name, count](Recipe& recipe) { recipe.setRuns(name, count > 0); });
            },
            Text(step.about.remedy));
    }
}

void RecipeFlags::addTraining(CLI::App& command) {
    command.option_defaults()->group("Training");
    addGroup(command, TrainingOptions::kKey);
    add<Text>(command, "--quantizer", "How scales are found. Default: learned-step.",
              [](Recipe& recipe, const Text& kind) {
                  setOption(recipe, "training.quantizers.activations", {kind});
                  setOption(recipe, "training.quantizers.weights", {kind});
              })
        ->check(CLI::IsMember(allNames<QuantizerKind>()))
        ->type_name("NAME");
}

Recipe RecipeFlags::appliedTo(Recipe recipe) const {
    for (const auto& change : m_changes) change(recipe);
    return recipe;
}

}  // namespace equant::cli
