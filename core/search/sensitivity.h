#pragma once

#include "core/data/samples/samples.h"
#include "core/search/trade_off.h"
#include "core/tasks/task.h"

namespace equant {

constexpr Message kRanking{"ranking", "Measuring what each quantizer does to the output"};

/// What one quantizer alone adds to each of the model's outputs.
struct Effect {
    Sensitivity source;
    std::vector<double> noise;  ///< as a share of the output's energy; empty if time ran out before it was measured

    [[nodiscard]] double worstNoise() const { return std::ranges::max(noise); }
};

/// One entry for each active scale group, layer's weights, table and If. Each is quantized alone, and only the part of
/// the graph behind it runs, from cached activations. It uses as many of `samples` as a budget of work and `seconds`
/// allow, and returns early when they are over or the user asks to finish. Where `examiner` has a noise of its own,
/// that takes the outputs' place.
std::vector<Effect> measureEffects(const Graph& graph, const Plan& plan, const Target& target, const Samples& samples,
                                   std::optional<double> seconds, const Context& context,
                                   const Examiner* examiner = nullptr);

/// The measured ones, the most sensitive first.
std::vector<Sensitivity> rankedBySensitivity(const std::vector<Effect>& effects);

}  // namespace equant
