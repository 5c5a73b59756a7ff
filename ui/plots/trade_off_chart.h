#pragma once

#include "core/search/trade_off.h"
#include "ui/plots/chart_data.h"

namespace equant::ui {

enum class Yardstick { Snr, Drop };

/// A search as it is shown, while it runs or afterwards. The marks are places in `points`.
struct TradeOffView {
    Goal goal;
    std::vector<TradeOff> points;
    std::optional<size_t> adopted;
    std::optional<size_t> selected;
    bool byTime = false;  ///< the horizontal axis is the measured latency, and not the cost
};

/// Accuracy against cost or latency. A point's key is its place in the view.
ChartData tradeOffChart(const TradeOffView& view, Yardstick yardstick);

QString costText(const TradeOff& point);
QString latencyText(const TradeOff& point);
/// With its standard error.
QString accuracyText(const TradeOff& point, Yardstick yardstick);

}  // namespace equant::ui
