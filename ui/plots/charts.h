#pragma once

#include "core/document/document.h"
#include "ui/plots/chart_data.h"

// What each chart of the studio shows, as plain functions of the core's results.
namespace equant::ui {

/// The observed and the chosen range of each quantized tensor, in graph order.
ChartData networkRangesChart(const Document& document);

/// `proposals` are the calibrators' ranges, which appear as markers.
ChartData histogramChart(const Histogram& histogram, const std::vector<std::pair<std::string, Range>>& proposals,
                         bool logarithmic);

/// Either list may be empty.
ChartData channelRangesChart(const std::vector<Range>& before, const std::vector<Range>& after, const QString& yTitle);

/// An equalization candidate in words, and what all of them mean.
QString candidateTitle(const std::string& candidate);
QString candidatesExplained();
/// One round of the search. With `relative`, each loss is a share of the pair's standing loss.
ChartData pairLossChart(const std::vector<PairInfo>& pairs, const std::vector<PairTrial>& trials, size_t round,
                        bool relative);
ChartData pairScalesChart(const PairInfo& pair);

ChartData layerErrorChart(const std::vector<LayerError>& layers);
ChartData trainingLossChart(const std::vector<TrainingPoint>& curve);
ChartData trainingAccuracyChart(const std::vector<TrainingPoint>& curve);
/// The score on the held-out samples after each step.
ChartData stepScoreChart(const std::vector<StepReport>& steps);

}  // namespace equant::ui
