#include "ui/plots/trade_off_chart.h"

#include "ui/base/text.h"

namespace equant::ui {
namespace {

/// A variant in which next to nothing is quantized would flatten all the others.
constexpr double kOffTheScaleDb = 100;

/// Where such variants are drawn.
double ceilingOf(const TradeOffView& view) {
    double highest = view.goal.bound(kMinSnr).value_or(0);
    for (const TradeOff& point : view.points) {
        if (point.snrDb < kOffTheScaleDb) highest = std::max(highest, point.snrDb);
    }
    return highest + 5;
}

QString costTitleOf(const TradeOffView& view) {
    if (view.bySize) return Text::tr("Size (MB)");
    const bool isTimed = !view.points.empty() && view.points.front().timeRatio;
    return isTimed ? Text::tr("Latency (% of the float model)") : Text::tr("Cost (% of the float model)");
}

}  // namespace

ChartData tradeOffChart(const TradeOffView& view, Yardstick yardstick) {
    const bool bySnr = yardstick == Yardstick::Snr;
    ChartData chart{.xTitle = costTitleOf(view),
                    .yTitle = bySnr ? Text::tr("Output SNR (dB)") : Text::tr("Drop of the metric"),
                    .counted = false};
    Series goal{Series::Kind::Levels, Text::tr("Goal"), Hue::Red};
    Series errors{Series::Kind::Whiskers, Text::tr("Standard error"), Hue::Grey};
    Series missing{Series::Kind::Discs, Text::tr("Falls short"), Hue::Orange};
    Series meeting{Series::Kind::Discs, Text::tr("Meets the goal"), Hue::Green};
    Series predicted{Series::Kind::Discs, Text::tr("Predicted"), Hue::Grey};
    Series beyond{Series::Kind::Discs, Text::tr("Above the scale"), Hue::Purple};
    Series adopted{Series::Kind::Rings, Text::tr("Adopted"), Hue::Ink};
    Series selected{Series::Kind::Frames, Text::tr("Selected"), Hue::Blue};
    if (const std::optional<double> limit = view.goal.bound(bySnr ? kMinSnr : kMaxDrop)) goal.y << *limit;
    const double ceiling = ceilingOf(view);
    for (size_t i = 0; i < view.points.size(); ++i) {
        const TradeOff& point = view.points[i];
        if (bySnr ? std::isnan(point.snrDb) : !point.drop) continue;
        const bool isBeyond = bySnr && point.snrDb >= kOffTheScaleDb;
        const double x = view.bySize ? double(point.bytes) / 1e6 : 100 * point.timeRatio.value_or(point.cost);
        const double y = isBeyond ? ceiling : (bySnr ? point.snrDb : point.drop.value_or(0));
        const double error = bySnr ? point.snrError : point.dropError;
        Series& ofVerdict = point.meetsGoal ? meeting : missing;
        (isBeyond ? beyond : (point.isMeasured ? ofVerdict : predicted)).add(x, y);
        if (!isBeyond && error > 0) {
            errors.add(x, y + error);
            errors.low << y - error;
        }
        if (view.adopted == i) adopted.add(x, y);
        if (view.selected == i) selected.add(x, y);
        chart.keys.push_back(std::to_string(i));
        chart.spots.emplace_back(QPointF(x, y), Text::tr("Variant %1: %2 at a cost of %3")
                                                    .arg(countText(i + 1), accuracyText(point, yardstick),
                                                         view.bySize ? sizeText(point) : costText(point)));
    }
    chart.series = {goal, errors, predicted, missing, meeting, beyond, adopted, selected};
    return chart;
}

QString costText(const TradeOff& point) {
    return point.cost > 0 ? percent(100 * point.timeRatio.value_or(point.cost), 0) : "—";
}

QString sizeText(const TradeOff& point) { return point.bytes > 0 ? bytesText(point.bytes) : "—"; }

QString accuracyText(const TradeOff& point, Yardstick yardstick) {
    if (yardstick == Yardstick::Drop) return point.drop ? decimal(*point.drop) + " ± " + decimal(point.dropError) : "—";
    return !point.isMeasured || !(point.snrDb < kOffTheScaleDb)
               ? decibels(point.snrDb)
               : decimal(point.snrDb) + " ± " + decibels(point.snrError);
}

}  // namespace equant::ui
