#include "core/train/options.h"

#include "core/base/diagnostic.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kBadTrainingOption{"bad-training-option", "%1 cannot be %2.", "Choose a value in %3."};

void requireOption(bool holds, std::string_view key, auto value, std::string_view interval) {
    if (!holds) throw Error(failure(kBadTrainingOption, key, value, interval));
}

void requireShare(std::string_view key, double value) { requireOption(value >= 0 && value < 1, key, value, "[0, 1)"); }

void requireCount(std::string_view key, size_t value, size_t least) {
    constexpr size_t kMost = 1'000'000;
    requireOption(value >= least && value <= kMost, key, value, fmt::format("[{}, {}]", least, kMost));
}

}  // namespace

void RoundingOptions::validate() const {
    requireCount("rounding.iterations", iterations, 0);
    requireCount("rounding.blockLayers", blockLayers, 1);
    requireShare("rounding.dropRate", dropRate);
}

void TrainingOptions::validate() const {
    requireCount("training.epochs", epochs, 1);
    requireCount("training.batchSize", batchSize, 1);
    requireOption(learningRate >= 0 && std::isfinite(learningRate), "training.learningRate", learningRate, "[0, inf)");
    requireShare("training.momentum", momentum);
    requireShare("training.movingRate", movingRate);
}

}  // namespace equant
