#include "core/tasks/margin.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace equant {

Margin marginOf(std::span<const float> expected, std::span<const float> got) {
    std::array<size_t, 2> top{size_t(std::ranges::max_element(expected) - expected.begin())};
    top[1] = top[0] == 0 ? 1 : 0;
    for (size_t i = 0; i < expected.size(); ++i) top[1] = i != top[0] && expected[i] > expected[top[1]] ? i : top[1];
    const bool areProbabilities =
        std::ranges::min(expected) >= 0 && std::abs(std::reduce(expected.begin(), expected.end()) - 1) < 0.01;
    const auto leadIn = [&](std::span<const float> scores) {
        return areProbabilities ? std::log((std::abs(scores[top[0]]) + 1e-30) / (std::abs(scores[top[1]]) + 1e-30))
                                : double(scores[top[0]]) - scores[top[1]];
    };
    return {leadIn(expected), leadIn(got) - leadIn(expected), areProbabilities};
}

}  // namespace equant
