#include "core/train/optimizer.h"

#include "core/train/autodiff/kernel.h"

#include <cmath>
#include <numbers>

namespace equant {

double Optimizer::rateAt(size_t step) const {
    if (schedule == Schedule::Constant) return learningRate;
    const double done = double(step) / double(steps);
    const double warmUp = std::min(1.0, double(step + 1) * 50 / double(steps));
    return learningRate * warmUp *
           (schedule == Schedule::Linear ? 1 - done : (1 + std::cos(std::numbers::pi * done)) / 2);
}

void Optimizer::apply(Variable& variable, size_t step) const {
    float* values = variable.values.data();
    float* first = variable.momentum.data();
    float* second = variable.variance.data();
    const float* gradient = variable.gradient.data();
    const float* reach = variable.reach.data();
    const auto keep = float(momentum);
    // Without a floor, the momentum of a weight that gets no gradient decays into the slow denormal numbers.
    constexpr float kFloor = 1e-30F;
    if (kind == OptimizerKind::Sgd) {
        return autodiff::vectorized(variable.values.size(), [=, rate = float(rateAt(step))](size_t i) {
            first[i] = keep * first[i] + gradient[i] + kFloor;
            values[i] -= (reach[i] > 0 ? rate : 0) * first[i];
        });
    }
    constexpr float kKeepVariance = 0.999F;
    const double unbiasing = std::sqrt(1 - std::pow(kKeepVariance, step + 1)) / (1 - std::pow(momentum, step + 1));
    autodiff::vectorized(variable.values.size(), [=, rate = float(rateAt(step) * unbiasing)](size_t i) {
        first[i] = keep * first[i] + (1 - keep) * gradient[i] + kFloor;
        second[i] = kKeepVariance * second[i] + (1 - kKeepVariance) * gradient[i] * gradient[i] + kFloor;
        values[i] -= rate * reach[i] * first[i] / std::sqrt(second[i]);
    });
}

}  // namespace equant
