#pragma once

#include "core/base/enum_names.h"
#include "core/base/files.h"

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

struct RoundingOptions {
    RoundingMethod method = RoundingMethod::Auto;
    size_t iterations = 0;   ///< for each block; 0 chooses by the model's cost
    size_t blockLayers = 6;  ///< the most layers that are reconstructed together
    double dropRate = 0.5;   ///< the share of activations that skip their quantizer while a block learns

    /// Refuses values that are out of range, naming the key.
    void validate() const;
    bool operator==(const RoundingOptions&) const = default;
    void fields(auto& field) {
        field("method", method)("iterations", iterations)("blockLayers", blockLayers)("dropRate", dropRate);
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
    void fields(auto& field) { field("activations", activations)("weights", weights); }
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
    size_t epochs = 3;
    size_t batchSize = 32;
    OptimizerKind optimizer = OptimizerKind::Adam;
    double learningRate = 0;  ///< 0 chooses by the optimizer and the width of the weights
    double momentum = 0.9;
    Schedule schedule = Schedule::Cosine;
    bool useLabels = true;  ///< without labels, the float model's outputs are the goal
    TrainingPlacement placement = TrainingPlacement::Target;
    QuantizerChoice quantizers;
    std::map<std::string, QuantizerChoice> byType;  ///< by operator type; wins over `quantizers`
    std::map<std::string, QuantizerChoice> byName;  ///< by node name; wins over `byType`
    double movingRate = 0.9;
    Path checkpoint;  ///< written as training goes, and resumed from if it belongs to the same run; empty for none

    /// Refuses values that are out of range, naming the key.
    void validate() const;
    bool operator==(const TrainingOptions&) const = default;
    void fields(auto& field) {
        field("epochs", epochs)("batchSize", batchSize)("optimizer", optimizer)("learningRate", learningRate);
        field("momentum", momentum)("schedule", schedule)("useLabels", useLabels)("placement", placement);
        field("quantizers", quantizers)("byType", byType)("byName", byName)("movingRate", movingRate);
        field("checkpoint", checkpoint);
    }
};

/// One point of a live curve of training or of learned rounding.
struct TrainingPoint {
    std::string block;  ///< the first layer of the block that is being rounded; empty in training
    size_t iteration = 0;
    double loss = 0;
    std::optional<double> accuracy;  ///< on the held-out samples, in percent, where it was validated

    void fields(auto& field) { field("block", block)("iteration", iteration)("loss", loss)("accuracy", accuracy); }
};

}  // namespace equant
