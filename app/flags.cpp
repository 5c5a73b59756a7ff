#include "app/flags.h"

namespace equant::cli {
namespace {

using Text = std::string;
using Floats = std::vector<float>;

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

CLI::Option* repeatable(CLI::Option* option, const Text& typeName) {
    return option->allow_extra_args(false)->type_name(typeName);
}

template <class Map>
Names keysOf(const Map& map) {
    Names keys;
    for (const auto& [key, value] : map) keys.push_back(key);
    return keys;
}

}  // namespace

void RecipeFlags::addData(CLI::App& command, bool withEvaluation) {
    command.option_defaults()->group("Data");
    repeatable(
        add<Names>(command, "--data",
                   "A folder of images or arrays, one array file or a list of files; may repeat, also as INPUT=PATH",
                   [](Recipe& r, const Names& v) { setData(r.data, v); }),
        "PATH");
    add<Text>(command, "--labels", "A CSV of file,label or a .npy; a folder for each class needs none",
              [](Recipe& r, const Text& v) { r.data.labels = v; })
        ->type_name("FILE");
    add<size_t>(command, "--samples",
                "Use only this many, picked at random; when quantizing, the rest measure accuracy",
                [](Recipe& r, size_t v) { r.samples = v; })
        ->check(CLI::PositiveNumber.description(""))
        ->type_name("N");
    add<uint64_t>(command, "--seed", "For every random choice (default 0)", [](Recipe& r, uint64_t v) {
        r.seed = v;
    })->type_name("N");
    if (withEvaluation) {
        repeatable(add<Names>(command, "--eval-data", "Samples that only measure accuracy",
                              [](Recipe& r, const Names& v) { setData(r.evaluationData, v); }),
                   "PATH");
        add<Text>(command, "--eval-labels", "Their labels", [](Recipe& r, const Text& v) {
            r.evaluationData.labels = v;
        })->type_name("FILE");
    }

    command.option_defaults()->group("Image preprocessing");
    add<Text>(command, "--preprocess",
              "A preset (default unit: stretch, pixels in 0..1), which the options below adjust",
              [](Recipe& r, const Text& v) { r.preprocessing = preprocessingPreset(v); })
        ->check(CLI::IsMember(keysOf(preprocessingPresets())))
        ->type_name("NAME");
    add<std::vector<int>>(command, "--size", "Width and height (default: the model's)",
                          [](Recipe& r, const std::vector<int>& v) {
                              r.preprocessing.width = v.front();
                              r.preprocessing.height = v.back();
                          })
        ->delimiter('x')
        ->expected(1, 2)
        ->allow_extra_args(false)
        ->type_name("WxH");
    add<Fit>(command, "--fit", "How an image meets that size", [](Recipe& r, Fit v) { r.preprocessing.fit = v; });
    add<double>(command, "--crop", "Keep this share of the centre, as in 0.875", [](Recipe& r, double v) {
        r.preprocessing.fit = Fit::Crop;
        r.preprocessing.crop = v;
    })->type_name("X");
    add<Interpolation>(command, "--interpolation", "For resizing",
                       [](Recipe& r, Interpolation v) { r.preprocessing.interpolation = v; });
    add<Layout>(command, "--layout", "Default: read off the model",
                [](Recipe& r, Layout v) { r.preprocessing.layout = v; });
    add<ChannelOrder>(command, "--channel-order", "Default rgb",
                      [](Recipe& r, ChannelOrder v) { r.preprocessing.channelOrder = v; });
    repeatable(add<Floats>(command, "--mean", "Subtracted from pixels in 0..255",
                           [](Recipe& r, const Floats& v) { r.preprocessing.mean = v; }),
               "X[,X,X]")
        ->delimiter(',');
    repeatable(add<Floats>(command, "--std", "What they are then divided by",
                           [](Recipe& r, const Floats& v) { r.preprocessing.deviation = v; }),
               "X[,X,X]")
        ->delimiter(',');
}

void RecipeFlags::addQuantization(CLI::App& command) {
    command.option_defaults()->group("Quantization");
    add<Text>(command, "--target",
              fmt::format("{}, or a .json rule file (default ort)", fmt::join(targetNames(), ", ")),
              [](Recipe& r, const Text& v) { r.target = v; })
        ->type_name("NAME");
    add<ExportFormat>(command, "--format", "One of the target's formats",
                      [](Recipe& r, ExportFormat v) { r.format = v; });
    add<Precision>(command, "--weights", "Default int8; the target decides the signedness",
                   [](Recipe& r, Precision v) { r.weights = v; });
    add<Precision>(command, "--activations", "Default int8", [](Recipe& r, Precision v) { r.activations = v; });
    CLI::Option* perTensor = addSwitch(command, "--per-tensor", "One weight scale for each layer",
                                       [](Recipe& r) { r.granularity = Granularity::Tensor; });
    addSwitch(command, "--per-channel", "One for each output channel (the default where the target has it)",
              [](Recipe& r) { r.granularity = Granularity::Channel; })
        ->excludes(perTensor);
    add<int64_t>(command, "--block-size", "Weights that share a scale, for int4 with float activations (default 32)",
                 [](Recipe& r, int64_t v) { r.blockSize = v; })
        ->type_name("N");
    add<Calibrator>(command, "--calibrator", "Default auto, which picks for each tensor",
                    [](Recipe& r, Calibrator v) { r.calibrator = v; });
    add<double>(command, "--percentile", "For that calibrator (default 99.999)", [](Recipe& r, double v) {
        r.percentile = v;
    })->type_name("X");
    repeatable(add<Names>(command, "--keep-float", "Leave this node in float; may repeat",
                          [](Recipe& r, const Names& v) { r.keepFloat.insert(r.keepFloat.end(), v.begin(), v.end()); }),
               "NODE");
}

void RecipeFlags::addPasses(CLI::App& command) {
    command.option_defaults()->group("Repairs");
    add<EqualizeMethod>(command, "--equalize", "dfq needs no data; ssd is the loss-checked search",
                        [](Recipe& r, EqualizeMethod v) {
                            r.equalize.method = v;
                            r.setRuns(Step::Equalize, v != EqualizeMethod::Off);
                        });
    add<size_t>(command, "--equalize-rounds", "Default 3", [](Recipe& r, size_t v) {
        r.equalize.rounds = v;
    })->type_name("N");
    add<size_t>(command, "--equalize-samples", "For the search (default: 16 to 200, by the model's cost)",
                [](Recipe& r, size_t v) { r.equalize.samples = v; })
        ->type_name("N");
    add<double>(command, "--loss-threshold", "A candidate must get below this share of the loss (default 0.8)",
                [](Recipe& r, double v) { r.equalize.lossThreshold = v; })
        ->type_name("X");
    add<double>(command, "--channel-ratio", "The floor of a channel's range, as a share of the largest (default 0.5)",
                [](Recipe& r, double v) { r.equalize.channelRatio = v; })
        ->type_name("X");
    addSwitch(command, "--layer-norm", "First give both layers of each pair the same largest weight",
              [](Recipe& r) { r.equalize.layerNorm = true; });
    add<BoundCrossing>(command, "--cross-bounds",
                       "How to cross ReLU6; any may add a Min operator (the default with --per-tensor)",
                       [](Recipe& r, BoundCrossing v) { r.equalize.bounds = v; });
    addSwitch(command, "--no-scale-nodes", "Never add a Mul beside an activation",
              [](Recipe& r) { r.equalize.addScales = false; });
    repeatable(add<Names>(command, "--split", "Run this layer as two halves; may repeat",
                          [](Recipe& r, const Names& v) { r.split.nodes = v; }),
               "NODE");
    add<double>(command, "--split-threshold", "Weights above this are shared out (default 1)", [](Recipe& r, double v) {
        r.split.threshold = v;
    })->type_name("X");
    add<SplitMethod>(command, "--split-method", "Default balance",
                     [](Recipe& r, SplitMethod v) { r.split.method = v; });
    add<double>(command, "--smooth-strength", "From 0 to 1 (default: searched for each tensor)",
                [](Recipe& r, double v) {
                    r.smooth.strength = v;
                    r.setRuns(Step::Smooth, true);
                })
        ->type_name("X");
    const bool quantizes = command.get_name() != "transform";
    for (const Step step : allSteps()) {
        const bool hasOwnOption = step == Step::Equalize || step == Step::SplitLayers;
        const bool refines = step == Step::CorrectBias || step == Step::ClipWeights || step == Step::ChooseCalibrator ||
                             step == Step::LearnRounding;
        if (hasOwnOption || (!isFloatPass(step) && !(quantizes && refines))) continue;
        command.add_flag_function(
            fmt::format("--{0},!--no-{0}", nameOf(step)),
            [this, step](int64_t count) {
                m_changes.emplace_back([step, count](Recipe& r) { r.setRuns(step, count > 0); });
            },
            Text(describe(step).remedy));
    }
}

void RecipeFlags::addGoal(CLI::App& command) {
    command.option_defaults()->group("Accuracy goal");
    add<double>(command, "--min-snr", "Widen what is needed for the worst output to keep this signal-to-noise ratio",
                [](Recipe& r, double v) { r.goal.minSnr = v; })
        ->type_name("DB");
    add<double>(command, "--max-drop",
                "Or for top-1 to fall by no more; without labels, agreement with the float model",
                [](Recipe& r, double v) { r.goal.maxDrop = v; })
        ->type_name("POINTS");
    add<double>(command, "--time-limit", "Then stop improving, and write the best model so far",
                [](Recipe& r, double v) { r.goal.timeLimit = v; })
        ->type_name("SECONDS");
}

void RecipeFlags::addStatistics(CLI::App& command) {
    repeatable(add<Names>(command, "--statistics", "A file from 'equant collect'; repeat to merge several",
                          [](Recipe& r, const Names& v) { r.statistics.assign(v.begin(), v.end()); }),
               "FILE")
        ->group("Data");
}

Recipe RecipeFlags::appliedTo(Recipe recipe) const {
    for (const auto& change : m_changes) change(recipe);
    return recipe;
}

}  // namespace equant::cli
