#pragma once

#include "core/planner/frontier.h"
#include "ui/plots/chart_data.h"

namespace equant::ui {

enum class Yardstick { Snr, Drop };

/// A search as it is shown, while it runs or afterwards. The marks are places in `points`.
struct TradeOffView {
    Goal goal;
    std::vector<TradeOff> points;
    std::optional<size_t> adopted;
    std::optional<size_t> selected;
    bool bySize = false;  ///< otherwise the horizontal axis is the latency, or the cost where that is unknown
};

/// Accuracy against cost or size. A point's key is its place in the view.
ChartData tradeOffChart(const TradeOffView& view, Yardstick yardstick);

QString costText(const TradeOff& point);
QString sizeText(const TradeOff& point);
/// With its standard error.
QString accuracyText(const TradeOff& point, Yardstick yardstick);

}  // namespace equant::ui
