#pragma once

#include <optional>
#include <string>

namespace equant {

struct RoundingOptions {
    size_t iterations = 0;  ///< for each block; 0 chooses by the model's cost

    bool operator==(const RoundingOptions&) const = default;
    void fields(auto& field) { field("iterations", iterations); }
};

struct TrainingOptions {
    size_t epochs = 3;

    bool operator==(const TrainingOptions&) const = default;
    void fields(auto& field) { field("epochs", epochs); }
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
