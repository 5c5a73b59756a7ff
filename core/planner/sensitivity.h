#pragma once

#include "core/data/samples/samples.h"
#include "core/planner/frontier.h"
#include "core/tasks/task.h"

namespace equant {

constexpr Message kRanking{"ranking", "Measuring what each quantizer does to the output"};

/// What one quantizer alone adds to the model's outputs.
struct Effect {
    Sensitivity source;  ///< without a figure if it was measured only together with its neighbours
    double noise = 0;    ///< summed over the outputs, each as a share of its energy
};

struct RankingBudget {
    size_t runs = SIZE_MAX;
    double work = 1.5e12;  ///< in multiply-accumulates
    double samples = 128;
};

/// One entry for each active scale group, layer's weights, table and If. Each is quantized alone, and only the part of
/// the graph behind it runs, from cached activations. Where `examiner` has a noise of its own, that takes the outputs'
/// place.
std::vector<Effect> measureEffects(const Graph& graph, const Plan& plan, const Target& target, const Samples& samples,
                                   const RankingBudget& budget, const Context& context,
                                   const Examiner* examiner = nullptr);

/// The most sensitive first.
std::vector<Sensitivity> rankedBySensitivity(std::vector<Effect> effects);

}  // namespace equant
