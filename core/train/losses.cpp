#include "core/train/losses.h"

#include "core/train/autodiff/kernel.h"

#include <algorithm>
#include <cmath>

namespace equant {

double squaredError(autodiff::Run& run, const std::string& tensor, const Tensor& goal, double weight,
                    autodiff::Layout goalLayout) {
    autodiff::Value& value = run.tape().inLayout(run.value(tensor), goalLayout);
    // A result whose size depends on the data can differ from its goal, and then has nothing to learn from it.
    if (value.size == 0 || value.shape != goal.shape()) return 0;
    const auto share = float(weight / double(value.size));
    float* gradient = run.tape().allocate(value.size);
    const float sum = autodiff::vectorSum(value.size, [=, got = value.data, wanted = goal.floats().data()](size_t i) {
        const float error = got[i] - wanted[i];
        gradient[i] = 2 * share * error;
        return error * error;
    });
    run.tape().handOver(gradient, value);
    return double(share) * sum;
}

double divergence(autodiff::Run& run, const std::string& logits, std::span<const float> goal, double weight) {
    autodiff::Value& value = run.tape().plain(run.value(logits));
    if (value.size == 0 || value.size != goal.size()) return 0;
    const size_t classes = value.shape.back();
    const double share = weight * double(classes) / double(value.size);
    float* gradient = run.tape().gradientOf(value);
    double loss = 0;
    for (size_t row = 0; row < value.size; row += classes) {
        const std::span<const float> scores(value.data + row, classes);
        const float peak = std::ranges::max(scores);
        double total = 0;
        for (const float score : scores) total += std::exp(score - peak);
        const double logTotal = peak + std::log(total);
        for (size_t i = row; i < row + classes; ++i) {
            const double logProbability = value.data[i] - logTotal;
            if (goal[i] > 0) loss += goal[i] * (std::log(goal[i]) - logProbability);
            // The floor keeps denormal numbers, which are slow, out of the backward pass.
            gradient[i] += float(share * (std::exp(std::max(logProbability, -30.0)) - goal[i]));
        }
    }
    return loss * share;
}

double meanSquare(std::span<const float> values) {
    const float sum =
        autodiff::vectorSum(values.size(), [data = values.data()](size_t i) { return data[i] * data[i]; });
    return sum / double(std::max<size_t>(values.size(), 1));
}

}  // namespace equant
