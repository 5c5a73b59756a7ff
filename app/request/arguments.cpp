#include "app/request/arguments.h"

#include "core/base/resources.h"
#include "core/data/description/model_folder.h"
#include "core/engine/evaluator.h"
#include "core/engine/opening.h"
#include "core/graph/model_file.h"
#include "core/runtime/onnx_runtime.h"
#include "core/runtime/runtime.h"
#include "core/steps/recipe_checks.h"
#include "core/steps/step.h"
#include "core/store/recipe_file.h"

#include <utility>

namespace equant::cli {
namespace {

constexpr Message kValueEmpty{"value-empty", "%1 names nothing, since its value is empty."};
constexpr Message kTooManyThreads{"too-many-threads", "--threads counts as %1, since there are no more cores."};

/// An unset shell variable gives an empty value, which CLI11 would read as 0 or pass over.
Diagnostics checkEmptyValues(const CLI::App& command) {
    Diagnostics warnings;
    for (const CLI::Option* option : command.get_options()) {
        if (std::ranges::none_of(option->results(), &std::string::empty)) continue;
        const std::string type = option->get_type_name();
        if (option->get_required() || (!type.starts_with("FILE") && !type.starts_with("PATH") &&
                                       !type.starts_with("OUT") && !type.starts_with("NAME")))
            throw CLI::ValidationError(option->get_name(), "the value is empty");
        warnings.push_back(warning(kValueEmpty, option->get_name()));
    }
    return warnings;
}

/// CLI11 would read a path from a stream, which stops at the first space.
CLI::Option* addPath(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
    return command.add_option_function<std::string>(name, [&path](const std::string& text) { path = text; }, help);
}

/// A language model can make its own samples.
bool writesTexts(const Path& model) try {
    const Path file = mainModelOf(model);
    return isSafetensors(file) || describeModel(file, {}).task == "language-model";
} catch (const Error&) {
    return false;
}

}  // namespace

Arguments::Arguments() {
    m_app.require_subcommand(1);
    m_app.set_version_flag("--version",
                           [] { return fmt::format("equant {} (ONNX Runtime {})", version(), runtimeVersion()); });
    m_app.footer(
        "Exit status: 0 done, 1 the input was refused or the work failed, 2 wrong usage,\n"
        "3 a goal or the floor was missed, and the best result was written.\n"
        "Run 'equant COMMAND --help' for a command's options.");
    m_app.get_formatter()->column_width(32);

    CLI::App& inspecting =
        addCommand("inspect", "Show a model's inputs, outputs and layers, and what limits its quantization");
    inspecting.add_flag("--json", m_request.json, "Print JSON");

    CLI::App& quantizing = addCommand("quantize", "Quantize a model, export it, and measure the export");
    addQuantizing(quantizing);
    quantizing.footer(
        "Example:\n  equant quantize model.onnx --data photos --preprocess imagenet --samples 128 -o int8.onnx");

    CLI::App& transforming = addCommand("transform", "Apply exactly the float passes named: float in, float out");
    addOutput(transforming)->required();
    addRecipeFile(transforming);
    m_flags.addData(transforming, false);
    m_flags.addSteps(transforming, true);
    m_flags.addQuantization(transforming);
    addResources(transforming);
    transforming.footer("The quantization options tell the ssd search which quantizer to equalize for.");

    CLI::App& training = addCommand("train", "Quantize a model and train it through its quantizers");
    addQuantizing(training);
    m_flags.addTraining(training);

    addCollecting(addCommand("collect", "Save the statistics of some samples, or merge saved ones"));

    CLI::App& comparing = addCommand("compare", "Measure a quantized model against its float model");
    addPath(comparing, "QUANTIZED", m_request.other, "The model to measure")->required()->type_name("");
    comparing.add_flag("--json", m_request.json, "Print JSON");
    comparing.add_flag("--layers", m_request.comparesLayers,
                       "Also give each layer's error, and the cause in the worst ones");
    addReport(comparing);
    m_flags.addData(comparing, false);
    m_flags.addTask(comparing);
    m_flags.addBounds(comparing);
    m_flags.addTiming(comparing);
    m_flags.addRuntime(comparing);
    addResources(comparing);

    CLI::App& profiling = addCommand("profile", "Time each layer and each conversion of a float or a quantized model");
    profiling.add_flag("--json", m_request.json, "Print JSON");
    m_flags.addData(profiling, false);
    m_flags.addTiming(profiling);
    m_flags.addRuntime(profiling);
    addResources(profiling);
    profiling.footer("Without --data, the input has made-up values, and each open axis has the size 1.");

    addNcnnTable(addCommand(kNcnnTableCommand, "Key the table of an export for ncnn by the names that pnnx has made"));

    CLI::App& showing = *m_app.add_subcommand("demo", "Quantize the built-in model on its built-in images");
    addOutput(showing);
    addReport(showing);
}

Request Arguments::parse(Names words) {
    std::ranges::reverse(words);
    m_app.parse(words);
    m_request.command = m_app.get_subcommands().at(0)->get_name();
    m_request.warnings = checkEmptyValues(*m_app.get_subcommands().at(0));
    if (m_request.command != kNcnnTableCommand) buildRecipe();
    if (const size_t cores = m_request.context.workers(); std::cmp_greater(m_request.context.threads, cores))
        m_request.warnings.push_back(warning(kTooManyThreads, cores));

    return m_request;
}

CLI::App& Arguments::addCommand(const std::string& name, const std::string& help) {
    CLI::App& command = *m_app.add_subcommand(name, help);
    addPath(command, "MODEL", m_request.model,
            "An ONNX model, a folder that Optimum has exported, or a language model's checkpoint")
        ->required()
        ->type_name("");
    return command;
}

CLI::Option* Arguments::addOutput(CLI::App& command) {
    return addPath(command, "-o,--output", m_request.output, "Where to write the model")->type_name("OUT.onnx");
}

void Arguments::addReport(CLI::App& command) {
    addPath(command, "--report", m_request.report, "Also write a report, with each layer's error")
        ->type_name("FILE.html|FILE.json");
}

void Arguments::addRecipeFile(CLI::App& command) {
    addPath(command, "--recipe", m_request.recipeFile, "Start from a recipe file; other options change it")
        ->type_name("FILE");
}

void Arguments::addResources(CLI::App& command) {
    command.option_defaults()->group("Resources");
    command.add_option("--threads", m_request.context.threads, "Default: all cores")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    command
        .add_option_function<double>(
            "--memory-budget", [this](double bytes) { m_request.context.memoryBudget = uint64_t(bytes); },
            "For cached samples and activations, as in 512MB; the rest goes to disk (default 2GB)")
        ->transform(sizeInBytes())
        ->type_name("SIZE");
    command
        .add_option("--provider", m_request.provider,
                    fmt::format("ONNX Runtime's execution provider: {} (default CPU)",
                                fmt::join(runtimes().begin()->providers(), ", ")))
        ->type_name("NAME");
}

void Arguments::addQuantizing(CLI::App& command) {
    addOutput(command)->required();
    m_flags.addPreset(command);
    addRecipeFile(command);
    addPath(command, "--save-recipe", m_request.savedRecipe, "Write the recipe that these options amount to")
        ->type_name("FILE");
    addReport(command);
    command.add_flag("--suggest-splits", m_request.suggestsSplits, "Measure which layer splits would help");
    command.add_flag("--suggest-fixes", m_request.suggestsFixes,
                     "List the worst layers, each with its cause and a measured fix");
    command.add_flag("--sensitivity", m_request.ranksQuantizers, "List the quantizers that harm the output most");
    m_flags.addData(command, true);
    m_flags.addStatistics(command);
    m_flags.addTask(command);
    m_flags.addGoal(command);
    m_flags.addTiming(command);
    m_flags.addQuantization(command);
    m_flags.addSteps(command, false);
    addResources(command);
}

void Arguments::addCollecting(CLI::App& command) {
    addPath(command, "-o,--output", m_request.output, "Where to write the statistics")->required()->type_name("FILE");
    addRecipeFile(command);
    const auto setShard = [this](const std::vector<size_t>& numbers) {
        if (numbers[0] < 1 || numbers[0] > numbers[1]) throw CLI::ValidationError("--shard", "K must be from 1 to N");
        m_request.shard = {numbers[0] - 1, numbers[1]};
    };
    command.add_option_function<std::vector<size_t>>("--shard", setShard, "Take every Nth sample, starting at the Kth")
        ->delimiter('/')
        ->expected(2)
        ->allow_extra_args(false)
        ->type_name("K/N");
    m_flags.addData(command, false);
    m_flags.addStatistics(command);
    m_flags.addQuantization(command);
    addResources(command);
    command.footer("The target and the widths decide which tensors are collected.");
}

void Arguments::addNcnnTable(CLI::App& command) {
    addPath(command, "TABLE", m_request.other, "The table that was exported with it")->required()->type_name("");
    addPath(command, "PARAM", m_request.ncnnLayers, "The .param file from pnnx")->required()->type_name("");
    addPath(command, "BIN", m_request.ncnnWeights, "Its .bin file, written with fp16=0")->required()->type_name("");
    addPath(command, "-o,--output", m_request.output, "Where to write the table for ncnn2int8")
        ->required()
        ->type_name("FILE");
}

void Arguments::buildRecipe() {
    Recipe recipe = usualRecipeFor(m_request.model);
    if (!m_request.recipeFile.empty()) recipe = loadRecipe(m_request.recipeFile, recipe);
    // The fast preset turns no pass on by itself.
    if (m_request.command == "transform" && m_request.recipeFile.empty()) recipe.preset = Preset::Fast;
    if (m_request.command == "train") recipe.setRuns(kTrainStep, true);
    try {
        m_request.recipe = m_flags.appliedTo(recipe);
        validate(m_request.recipe);
    } catch (const Error& error) {
        throw CLI::ValidationError(error.what());
    }
    m_request.flags = m_flags.given();
    if (m_request.flags.contains("evaluator")) m_request.context.evaluator = evaluatorOf(m_request.recipe);
    const bool needsData =
        (m_request.command == "quantize" && m_request.recipe.hasRanges() && !writesTexts(m_request.model)) ||
        m_request.command == "train" || m_request.command == "compare" ||
        (m_request.command == "collect" && m_request.recipe.statistics.empty());
    if (needsData && m_request.recipe.data.empty()) throw CLI::RequiredError("--data");
}

}  // namespace equant::cli
