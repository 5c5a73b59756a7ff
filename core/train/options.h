#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"
#include "core/base/option_traits.h"

#include <map>
#include <optional>
#include <string>

namespace equant {

enum class RoundingMethod {
    Auto,      ///< Blocks, or Gptq alone where gradient descent would take too long to help
    Gptq,      ///< error-compensated rounding of each layer, without gradients
    AdaRound,  ///< Gptq, then gradient descent on each layer's output
    Blocks,    ///< Gptq, then gradient descent on the output of several layers, with their activation ranges
};
constexpr auto enumNames(RoundingMethod) { return namesOf("auto", "gptq", "adaround", "blocks"); }

constexpr std::string_view kBadTrainingOption = "bad-training-option";
constexpr Limits kTrainingShare{.least = 0, .most = 1, .excludesMost = true, .code = kBadTrainingOption};
/// The upper end only catches slips of the keyboard.
constexpr Limits trainingCount(double least) { return {.least = least, .most = 1e6, .code = kBadTrainingOption}; }

constexpr Message kNotInThisMethod{"idle-setting", "'%1' has no effect with the method that is chosen."};

struct RoundingOptions {
    static constexpr const char* kKey = "rounding";

    RoundingMethod method = RoundingMethod::Auto;
    size_t iterations = 0;
    size_t blockLayers = 6;
    double dropRate = 0.5;

    bool operator==(const RoundingOptions&) const = default;
    void fields(auto& field) {
        const IdleIf withoutDescent{method == RoundingMethod::Gptq, kNotInThisMethod};
        const IdleIf withoutBlocks{method == RoundingMethod::Gptq || method == RoundingMethod::AdaRound,
                                   kNotInThisMethod};
        field("method", method,
              Label{"Method", "gptq needs no gradients. The others start from it, and learn by layer or by block."});
        field("iterations", iterations, Label{"Iterations", "For each block. 0 chooses by the model's cost."},
              trainingCount(0), withoutDescent);
        field("blockLayers", blockLayers, Label{"Block layers", "The most layers that learn together."},
              trainingCount(1), withoutBlocks);
        field("dropRate", dropRate,
              Label{"Drop rate", "The share of activations that skip their quantizer while a block learns."},
              kTrainingShare, withoutBlocks);
    }
};

/// How a quantizer finds its scale during training.
enum class QuantizerKind {
    None,           ///< there is no quantizer
    Fixed,          ///< it keeps its calibrated scale
    MovingAverage,  ///< of the largest magnitude, as in Paddle
    LearnedStep,    ///< by gradient descent
};
constexpr auto enumNames(QuantizerKind) { return namesOf("none", "fixed", "moving-average", "learned-step"); }

struct QuantizerChoice {
    QuantizerKind activations = QuantizerKind::LearnedStep;
    QuantizerKind weights = QuantizerKind::LearnedStep;

    bool operator==(const QuantizerChoice&) const = default;
    void fields(auto& field) {
        field("activations", activations,
              Label{"Activation scales", "How the activations' scales are found in training."});
        field("weights", weights, Label{"Weight scales", "How the weights' scales are found in training."});
    }
};

enum class TrainingPlacement {
    Target,  ///< where the target's rules put quantizers
    Paddle,  ///< on the input of every computing layer, and on weights
};
constexpr auto enumNames(TrainingPlacement) { return namesOf("target", "paddle"); }

enum class OptimizerKind { Adam, Sgd };
constexpr auto enumNames(OptimizerKind) { return namesOf("adam", "sgd"); }

enum class Schedule { Cosine, Linear, Constant };
constexpr auto enumNames(Schedule) { return namesOf("cosine", "linear", "constant"); }

struct TrainingOptions {
    static constexpr const char* kKey = "training";

    size_t epochs = 3;
    size_t batchSize = 32;
    OptimizerKind optimizer = OptimizerKind::Adam;
    double learningRate = 0;
    double momentum = 0.9;
    Schedule schedule = Schedule::Cosine;
    bool useLabels = true;
    TrainingPlacement placement = TrainingPlacement::Target;
    QuantizerChoice quantizers;
    std::map<std::string, QuantizerChoice> byType;  ///< by operator type; wins over `quantizers`
    std::map<std::string, QuantizerChoice> byName;  ///< by node name; wins over `byType`
    double movingRate = 0.9;
    Path checkpoint;

    bool operator==(const TrainingOptions&) const = default;
    void fields(auto& field) {
        const bool mayAverage = quantizers.activations == QuantizerKind::MovingAverage ||
                                quantizers.weights == QuantizerKind::MovingAverage || !byType.empty() ||
                                !byName.empty();
        field("epochs", epochs, Label{"Epochs", "Passes over the samples."}, trainingCount(1));
        field("batchSize", batchSize, Label{"Batch size", "Samples in each step."}, trainingCount(1));
        field("optimizer", optimizer, Label{"Optimizer", "Adam, or SGD with momentum."});
        field("learningRate", learningRate,
              Label{"Learning rate", "The highest rate. 0 chooses by the optimizer and the precision."},
              Limits{.least = 0, .excludesMost = true, .code = kBadTrainingOption});
        field("momentum", momentum, Label{"Momentum", "The share of each step that carries over to the next."},
              kTrainingShare);
        field("schedule", schedule, Label{"Schedule", "How the rate falls."});
        field("useLabels", useLabels,
              Label{"Use labels", "Without labels, training learns the float model's outputs."});
        field("placement", placement, Label{"Placement", "Whose rules place the quantizers."});
        field("quantizers", quantizers)("byType", byType)("byName", byName);
        field("movingRate", movingRate, Label{"Moving rate", "How slowly a moving average follows."}, kTrainingShare,
              IdleIf{!mayAverage, kNotInThisMethod});
        field("checkpoint", checkpoint,
              Label{"Checkpoint", "Training saves its progress in this file, and resumes from it."});
    }
};

/// One point of a live curve of training or of learned rounding.
struct TrainingPoint {
    std::string block;  ///< the first layer of the block that is being rounded; empty in training
    size_t iteration = 0;
    double loss = 0;
    std::optional<double> accuracy;  ///< on the validation samples, in percent, where it was validated

    void fields(auto& field) { field("block", block)("iteration", iteration)("loss", loss)("accuracy", accuracy); }
};

}  // namespace equant
