#pragma once

#include "core/document/document.h"

#include <QString>

namespace equant::ui {

/// A model that the user could ship, whichever run or tool made it.
struct Choice {
    enum class Origin { Frontier, EarlierRun, Foreign };

    Origin origin = Origin::Frontier;
    QString name;
    TradeOff point;
    std::optional<double> timeNoise;
    std::shared_ptr<const RunRecord> run;  ///< null for a point of the current frontier that is not the model
    bool isRunsResult = false;             ///< otherwise the run only measured it on its way
    bool isCurrent = false;
};

/// The frontier's points in their order, and then what other runs and tools gave.
std::vector<Choice> choicesOf(const Document& document);
std::vector<Choice> choicesOf(const std::vector<TradeOff>& points);

/// As a share of the float model's, in the same measurement.
QString shareText(double share, std::optional<double> noise);
QString timeText(const Choice& choice);
/// The KL of a language model, or else the SNR.
QString noiseText(const TradeOff& point);
QString dropText(const TradeOff& point);

}  // namespace equant::ui
