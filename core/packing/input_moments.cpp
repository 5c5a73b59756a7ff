#include "core/packing/input_moments.h"

#include "core/train/autodiff/kernel.h"
#include "core/train/cholesky.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

float medianOf(std::vector<float> values) {
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    return values[values.size() / 2];
}

/// The lower triangle of XᵀX.
std::vector<float> productsOf(std::span<const Tensor> inputs, const std::vector<uint32_t>& order,
                              const Context& context) {
    const size_t depth = order.size();
    const size_t strip = std::clamp<size_t>(depth / 128 * 16, 96, 384);
    const size_t strips = (depth + strip - 1) / strip;
    std::vector<float> products(depth * depth);
    std::vector<float> ordered;
    for (const Tensor& input : inputs) {
        const std::span<const float> values = input.floats();
        ordered.resize(values.size());
        for (size_t row = 0; row < values.size(); row += depth) {
            for (size_t k = 0; k < depth; ++k) ordered[row + k] = values[row + order[k]];
        }
        const autodiff::MatrixView rows{ordered.data(), values.size() / depth, depth};
        context.forEach(strips, [&](size_t index, size_t) {
            const size_t first = (strips - 1 - index) * strip;
            const size_t height = std::min(strip, depth - first);
            autodiff::multiply(rows.someColumns(first, height).transposed(), rows.someColumns(0, first + height),
                               &products[first * depth], depth, autodiff::Write::Add);
        });
    }
    return products;
}

void addCompensation(InputMoments& moments, std::span<const Tensor> inputs, const std::vector<float>& energies,
                     size_t tokens, const Context& context) {
    const size_t depth = energies.size();
    std::vector<uint32_t> order(depth);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t channel) { return energies[channel]; });
    std::vector<float> lower = productsOf(inputs, order, context);
    // The fewer tokens there are for each channel, the less their correlations are trusted. A few channels can hold
    // nearly all of the energy, so the median stands for the usual one.
    const float damping = 0.001F + 0.3F * float(depth) / float(tokens);
    const float least = 0.3F * medianOf(energies) + 1e-9F * std::ranges::max(energies);
    for (size_t k = 0; k < depth; ++k) lower[k * depth + k] += damping * (lower[k * depth + k] + least);
    if (!factorize(lower, depth, context)) return;
    std::vector<float> inverses(depth);
    moments.costs.resize(depth);
    for (size_t k = 0; k < depth; ++k) {
        const float pivot = lower[k * depth + k];
        moments.costs[order[k]] = pivot * pivot;
        inverses[k] = 1 / pivot;
        autodiff::vectorized(k + 1, [row = &lower[k * depth], by = inverses.data()](size_t i) { row[i] *= by[i]; });
    }
    moments.order = std::move(order);
    moments.lower = std::move(lower);
}

}  // namespace

std::optional<InputMoments> InputMoments::of(std::span<const Tensor> inputs, bool compensates, const Context& context) {
    if (inputs.empty()) return {};
    const size_t depth = inputs[0].shape().back();
    InputMoments moments{std::vector<float>(depth)};
    std::vector<float> energies(depth);
    size_t tokens = 0;
    for (const Tensor& input : inputs) {
        for (size_t at = 0; at < input.size(); at += depth, ++tokens) {
            const float* row = &input.floats()[at];
            const float share = 1 / (autodiff::vectorSum(depth, [=](size_t k) { return row[k] * row[k]; }) + 1e-30F);
            autodiff::vectorized(depth, [=, energy = energies.data(), size = moments.sizes.data()](size_t k) {
                energy[k] += row[k] * row[k];
                size[k] += row[k] * row[k] * share;
            });
        }
    }
    if (!std::isnormal(std::accumulate(energies.begin(), energies.end(), 0.F))) return {};
    for (float& size : moments.sizes) size = std::sqrt(size);
    if (compensates) addCompensation(moments, inputs, energies, tokens, context);
    return moments;
}

std::vector<float> InputMoments::factorsFor(std::span<const float> weightSizes, bool weightsAreCoarse) const {
    // The noise is the product of Σ (input · factor)² and Σ (weights / factor)², which is least at this root.
    std::vector<float> strengths = sizes;
    if (weightsAreCoarse && !costs.empty())
        std::ranges::transform(costs, strengths.begin(), [](float cost) { return std::sqrt(cost); });
    // A channel that is silent in the samples may not be so in use.
    const float weakest = 0.1F * medianOf(strengths) + 1e-4F * std::ranges::max(strengths);
    std::vector<float> factors;
    for (size_t k = 0; k < strengths.size(); ++k)
        factors.push_back(std::sqrt(weightSizes[k] / std::max(strengths[k], weakest)));
    const float usual = medianOf(factors);
    for (float& factor : factors) factor = usual > 0 ? std::clamp(factor / usual, 1e-2F, 1e2F) : 1;
    return factors;
}

}  // namespace equant
