#pragma once

#include "ui/plots/chart_data.h"
#include "ui/workspace/choices.h"

namespace equant::ui {

enum class Yardstick { Noise, Drop };

struct FrontierView {
    Goal goal;
    std::vector<Choice> choices;
    std::vector<size_t> selected;
    uint64_t floatBytes = 0;
    Yardstick yardstick = Yardstick::Noise;
    bool bySize = false;  ///< otherwise the horizontal axis is the time, or the cost where that is unknown

    [[nodiscard]] bool isTimed() const {
        return std::ranges::any_of(choices, [](const Choice& one) { return one.point.timeRatio.has_value(); });
    }
    [[nodiscard]] bool hasDivergence() const { return !choices.empty() && choices[0].point.divergence; }
};

/// Accuracy against time or size. A point's key is its place among the choices.
ChartData frontierChart(const FrontierView& view);

}  // namespace equant::ui
