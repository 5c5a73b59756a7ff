#include "ui/plots/frontier_chart.h"

#include "ui/base/text.h"

namespace equant::ui {
namespace {

/// A model in which next to nothing is quantized would flatten all the others.
constexpr double kOffTheScaleDb = 100;

/// Where the float model is drawn, and those that are as good.
double heightOfFloat(const FrontierView& view) {
    if (view.yardstick == Yardstick::Drop || view.hasDivergence()) return 0;
    double highest = view.goal.bound(kMinSnr).value_or(0);
    for (const Choice& choice : view.choices) {
        if (choice.point.snrDb < kOffTheScaleDb) highest = std::max(highest, choice.point.snrDb);
    }
    return highest + 5;
}

/// With its standard error.
std::pair<double, double> heightOf(const TradeOff& point, const FrontierView& view) {
    if (view.yardstick == Yardstick::Drop) return {point.drop.value_or(NAN), point.dropError};
    if (view.hasDivergence()) return {point.divergence.value_or(NAN), 0};
    return point.snrDb >= kOffTheScaleDb ? std::pair(heightOfFloat(view), 0.0) : std::pair(point.snrDb, point.snrError);
}

ChartData axesOf(const FrontierView& view) {
    const QString cost =
        view.isTimed() ? Text::tr("Time (% of the float model)") : Text::tr("Cost (% of the float model)");
    const QString noise = view.hasDivergence() ? "KL" : Text::tr("Output SNR (dB)");
    return {.xTitle = view.bySize ? Text::tr("Size (MB)") : cost,
            .yTitle = view.yardstick == Yardstick::Noise ? noise : Text::tr("Drop of the metric"),
            .counted = false};
}

}  // namespace

ChartData frontierChart(const FrontierView& view) {
    using Kind = Series::Kind;
    const bool byNoise = view.yardstick == Yardstick::Noise;
    ChartData chart = axesOf(view);
    Series goal{Kind::Levels, Text::tr("Goal"), Hue::Red};
    Series errors{Kind::Whiskers, {}, Hue::Grey};
    Series predicted{Kind::Dots, Text::tr("Predicted"), Hue::Grey};
    Series missing{Kind::Discs, Text::tr("Falls short"), Hue::Orange};
    Series meeting{Kind::Discs, Text::tr("Measured"), Hue::Green};
    Series earlier{Kind::Discs, Text::tr("Other runs"), Hue::Teal};
    Series foreign{Kind::Discs, Text::tr("Another tool"), Hue::Purple};
    Series exact{Kind::Discs, Text::tr("Float"), Hue::Ink};
    Series current{Kind::Rings, Text::tr("The model"), Hue::Ink};
    Series selected{Kind::Frames, {}, Hue::Blue};
    if (const auto limit = view.goal.bound(byNoise ? kMinSnr : kMaxDrop); limit && !(byNoise && view.hasDivergence()))
        goal.y << *limit;
    if (view.floatBytes > 0) exact.add(view.bySize ? double(view.floatBytes) / 1e6 : 100, heightOfFloat(view));
    for (size_t i = 0; i < view.choices.size(); ++i) {
        const Choice& choice = view.choices[i];
        const TradeOff& point = choice.point;
        const double x = view.bySize ? double(point.bytes) / 1e6 : 100 * point.timeRatio.value_or(point.cost);
        const auto [y, error] = heightOf(point, view);
        if (std::isnan(x + y)) continue;
        Series& ofVerdict = point.meetsGoal ? meeting : missing;
        Series& ofOthers =
            choice.origin == Choice::Origin::Foreign ? foreign : (choice.isCurrent ? ofVerdict : earlier);
        (choice.origin != Choice::Origin::Frontier ? ofOthers : (point.isMeasured ? ofVerdict : predicted)).add(x, y);
        if (error > 0) {
            errors.add(x, y + error);
            errors.low << y - error;
        }
        if (choice.isCurrent) current.add(x, y);
        if (contains(view.selected, i)) selected.add(x, y);
        chart.keys.push_back(std::to_string(i));
        chart.spots.emplace_back(QPointF(x, y), QStringList{choice.name, byNoise ? noiseText(point) : dropText(point),
                                                            timeText(choice), bytesText(point.bytes)}
                                                    .join(" · "));
    }
    chart.series = {goal, errors, predicted, earlier, foreign, missing, meeting, exact, current, selected};
    return chart;
}

}  // namespace equant::ui
