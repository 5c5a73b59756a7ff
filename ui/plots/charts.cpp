#include "ui/plots/charts.h"

#include "core/steps/step.h"
#include "ui/base/text.h"

#include <numeric>

namespace equant::ui {
namespace {

void addSpan(Series& series, size_t place, Range range) {
    series.add(double(place), range.withZero().max);
    series.low << range.withZero().min;
}

Hue hueOfCandidate(const std::string& candidate) {
    // A variant such as "dfq+min" has the hue of its candidate.
    static const std::map<std::string, Hue> kHues{
        {"dfq", Hue::Blue}, {"ssd1", Hue::Orange}, {"ssd2", Hue::Green}, {"ssd3", Hue::Purple}, {"even", Hue::Teal}};
    const auto found = kHues.find(candidate.substr(0, candidate.find('+')));
    return found == kHues.end() ? Hue::Yellow : found->second;
}

}  // namespace

ChartData networkRangesChart(const Document& document) {
    ChartData chart{.xTitle = Text::tr("Tensor, in graph order"), .yTitle = Text::tr("Value")};
    Series observed{Series::Kind::Spans, Text::tr("Observed"), Hue::Grey};
    Series chosen{.kind = Series::Kind::Spans, .name = Text::tr("Chosen"), .width = 0.35};
    Names tensors = document.graph->inputNames();
    for (const Node& node : document.graph->nodes)
        tensors.insert(tensors.end(), node.outputs.begin(), node.outputs.end());
    for (const std::string& tensor : tensors) {
        const auto statistics = document.statistics.find(tensor);
        const ScaleGroup* group = document.plan->group(tensor);
        if (statistics == document.statistics.end() || group == nullptr) continue;
        chart.keys.push_back(tensor);
        addSpan(observed, chart.keys.size(), statistics->second->range);
        if (group->scheme.precision != Precision::Float) addSpan(chosen, chart.keys.size(), group->range);
    }
    chart.series = {observed, chosen};
    return chart;
}

ChartData histogramChart(const Histogram& histogram, const std::vector<std::pair<std::string, Range>>& proposals,
                         bool logarithmic) {
    constexpr size_t kBars = 160;
    ChartData chart{
        .xTitle = Text::tr("Value"), .yTitle = Text::tr("Count"), .logarithmic = logarithmic, .counted = false};
    Series bars{Series::Kind::Area, Text::tr("Non-zero values"), Hue::Grey};
    size_t first = 0;
    size_t end = histogram.counts.size();
    while (first < end && histogram.counts[first] == 0) ++first;
    while (first < end && histogram.counts[end - 1] == 0) --end;
    const size_t step = (end - first) / kBars + 1;
    for (size_t bin = first; bin < end; bin += step) {
        const auto from = histogram.counts.begin() + ptrdiff_t(bin);
        const double count = std::accumulate(from, from + ptrdiff_t(std::min(step, end - bin)), 0.0);
        // A logarithmic axis has no place for an empty bar, so it lies just below a count of one.
        bars.add((histogram.centre(bin) + histogram.centre(bin + step - 1)) / 2,
                 std::max(count, logarithmic ? 0.5 : 0));
    }
    chart.series.push_back(bars);
    constexpr std::array kHues{Hue::Blue, Hue::Orange, Hue::Green, Hue::Purple};
    for (size_t i = 0; i < proposals.size(); ++i) {
        const auto& [calibrator, range] = proposals[i];
        chart.series.push_back(
            {Series::Kind::Markers, qs(calibrator), kHues.at(i % kHues.size()), {range.min, range.max}});
    }
    return chart;
}

ChartData channelRangesChart(const std::vector<Range>& before, const std::vector<Range>& after, const QString& yTitle) {
    Series original{Series::Kind::Spans, Text::tr("Before equalization"), Hue::Grey};
    Series now{.kind = Series::Kind::Spans, .name = Text::tr("After"), .width = 0.35};
    if (before.empty()) now.name = Text::tr("Range");
    for (size_t i = 0; i < before.size(); ++i) addSpan(original, i, before[i]);
    for (size_t i = 0; i < after.size(); ++i) addSpan(now, i, after[i]);
    return {.xTitle = Text::tr("Channel"), .yTitle = yTitle, .series = {original, now}};
}

QString candidateTitle(const std::string& candidate) {
    const std::map<std::string, QString> titles{
        {"dfq", Text::tr("Equal weights (dfq)")}, {"ssd1", Text::tr("Lift weak (ssd1)")},
        {"ssd2", Text::tr("Lift gently (ssd2)")}, {"ssd3", Text::tr("Blend (ssd3)")},
        {"even", Text::tr("Equal ranges")},       {"half", Text::tr("Half-way")}};
    const size_t plus = std::min(candidate.find('+'), candidate.size());
    const auto found = titles.find(candidate.substr(0, plus));
    return found == titles.end() ? qs(candidate) : found->second + qs(candidate.substr(plus));
}

QString candidatesExplained() {
    return Text::tr(
        "Each candidate is a way to rescale a pair's channels. The loss is the error of the pair's quantized result.\n"
        "As it is: the loss without rescaling.\n"
        "Threshold: what a candidate has to get below.\n"
        "Equal weights: both layers get the same largest weight in each channel.\n"
        "Lift weak: each channel grows until its weights or its values are the largest.\n"
        "Lift gently: the same, by at most 2, and with the second layer in mind.\n"
        "Blend: a mean of those aims, by at most 2.\n"
        "Equal ranges: each channel's values fill the whole range.\n"
        "Half-way: half of that.\n"
        "+min: it needs a Min operator.");
}

ChartData pairLossChart(const std::vector<PairInfo>& pairs, const std::vector<PairTrial>& trials, size_t round,
                        bool relative) {
    ChartData chart{.xTitle = Text::tr("Pair"),
                    .yTitle = relative ? Text::tr("Loss ÷ as it is") : Text::tr("Loss"),
                    .logarithmic = true};
    chart.explanation = candidatesExplained();
    for (const PairInfo& pair : pairs) chart.keys.push_back(pair.id);
    chart.series = {{Series::Kind::Dashes, Text::tr("As it is"), Hue::Grey},
                    {Series::Kind::Dashes, Text::tr("Threshold"), Hue::Red}};
    Series winners{Series::Kind::Rings, Text::tr("Winner"), Hue::Ink};
    double unit = 1;
    double x = 0;
    for (const PairTrial& trial : trials) {
        if (trial.round != round) continue;
        if (trial.candidate == "standing") {
            // A running search may have found pairs that the document does not list yet.
            x = double(std::ranges::find(chart.keys, trial.pair) - chart.keys.begin() + 1);
            if (x > double(chart.keys.size())) chart.keys.push_back(trial.pair);
            unit = relative ? trial.loss : 1;
            if (trial.loss <= 0) continue;
            chart.series[0].add(x, trial.loss / unit);
            if (trial.threshold > 0) chart.series[1].add(x, trial.threshold / unit);
        } else if (trial.loss > 0 && unit > 0 && std::isfinite(trial.loss)) {
            auto series = std::ranges::find(chart.series, candidateTitle(trial.candidate), &Series::name);
            if (series == chart.series.end()) {
                series = chart.series.insert(
                    series, {Series::Kind::Dots, candidateTitle(trial.candidate), hueOfCandidate(trial.candidate)});
            }
            series->add(x, trial.loss / unit);
            if (trial.accepted) winners.add(x, trial.loss / unit);
        }
    }
    chart.series.push_back(winners);
    return chart;
}

ChartData pairScalesChart(const PairInfo& pair) {
    Series scales{Series::Kind::Dots, Text::tr("Scale applied to each channel"), Hue::Purple};
    for (size_t i = 0; i < pair.scales.size(); ++i) scales.add(double(i), pair.scales[i]);
    return {.xTitle = Text::tr("Channel"), .yTitle = Text::tr("Scale"), .series = {scales}, .logarithmic = true};
}

ChartData layerErrorChart(const std::vector<LayerError>& layers) {
    ChartData chart{.xTitle = Text::tr("Layer, in graph order"), .yTitle = Text::tr("SNR (dB)")};
    Series alone{Series::Kind::Dots, Text::tr("Layer alone"), Hue::Blue};
    Series accumulated{Series::Kind::LineWithDots, Text::tr("Accumulated"), Hue::Orange};
    for (const LayerError& layer : layers) {
        chart.keys.push_back(layer.node);
        // An exact layer would flatten all the others.
        if (layer.aloneSnrDb < 120) alone.add(double(chart.keys.size()), layer.aloneSnrDb);
        if (layer.accumulatedSnrDb < 120) accumulated.add(double(chart.keys.size()), layer.accumulatedSnrDb);
    }
    chart.series = {accumulated, alone};
    return chart;
}

ChartData trainingLossChart(const std::vector<TrainingPoint>& curve) {
    // Rounding counts its iterations anew for each block, so the blocks are laid end to end.
    ChartData chart{.xTitle = Text::tr("Iteration"), .yTitle = Text::tr("Loss"), .logarithmic = true};
    chart.series = {{Series::Kind::Line, Text::tr("Learned rounding, block by block"), Hue::Teal},
                    {Series::Kind::Line, Text::tr("Training"), Hue::Blue}};
    double start = 0;
    double x = 0;
    for (size_t i = 0; i < curve.size(); ++i) {
        const TrainingPoint& point = curve[i];
        Series& series = chart.series[point.block.empty() ? 1 : 0];
        if (i > 0 && (point.block != curve[i - 1].block || point.iteration < curve[i - 1].iteration)) {
            start = x + 1;
            if (!series.x.isEmpty()) series.add(x + 0.5, qQNaN());  // a gap in the line
        }
        x = start + double(point.iteration);
        if (point.loss > 0) series.add(x, point.loss);
    }
    return chart;
}

ChartData trainingAccuracyChart(const std::vector<TrainingPoint>& curve) {
    Series accuracy{Series::Kind::LineWithDots, Text::tr("On the validation samples"), Hue::Green};
    for (const TrainingPoint& point : curve) {
        if (point.accuracy) accuracy.add(double(point.iteration), *point.accuracy);
    }
    return {.xTitle = Text::tr("Iteration"), .yTitle = Text::tr("Accuracy (%)"), .series = {accuracy}};
}

ChartData stepScoreChart(const std::vector<StepReport>& steps) {
    ChartData chart{.xTitle = Text::tr("Step"), .yTitle = Text::tr("Output SNR (dB)")};
    Series kept{Series::Kind::LineWithDots, Text::tr("Kept"), Hue::Green};
    Series undone{Series::Kind::Rings, Text::tr("Rolled back"), Hue::Orange};
    for (const StepReport& step : steps) {
        chart.keys.push_back(translated(equant::steps().at(step.step).about.problem).toStdString());
        if (step.scoreDb)
            (step.verdict == Verdict::RolledBack ? undone : kept).add(double(chart.keys.size()), *step.scoreDb);
    }
    chart.series = {kept, undone};
    return chart;
}

}  // namespace equant::ui
