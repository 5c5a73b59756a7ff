#pragma once

#include "core/train/autodiff/program.h"

// Each loss returns its value times `weight`, and adds its gradient, times `weight`, to the tensor's on the tape.
namespace equant {

/// The mean of the squared differences.
double squaredError(autodiff::Run& run, const std::string& tensor, const Tensor& goal, double weight,
                    autodiff::Layout goalLayout = autodiff::Layout::Plain);

/// The mean over rows of the Kullback-Leibler divergence of softmax(logits) from `goal`, along the last axis. For a
/// goal that is sure of one class, that is the cross-entropy.
double divergence(autodiff::Run& run, const std::string& logits, std::span<const float> goal, double weight);

double meanSquare(std::span<const float> values);

}  // namespace equant
