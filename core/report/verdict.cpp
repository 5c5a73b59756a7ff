#include "core/report/verdict.h"

#include "core/base/text.h"
#include "core/goals/ruling.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kSmaller{"verdict", "%1× smaller"};
constexpr Message kLarger{"verdict", "%1× larger"};
constexpr Message kFaster{"verdict", "%1× faster"};
constexpr Message kSlowerThanFloat{"verdict", "%1× slower"};
constexpr Message kAsFast{"verdict", "as fast as float"};
constexpr Message kSameAnswers{"verdict", "%1% of the answers stay"};
constexpr Message kTo{"verdict", "to"};
constexpr Message kReady{"verdict", "%1: ready"};
constexpr Message kLikelyReady{"verdict", "%1: ready, as far as the calibration samples show"};
constexpr Message kReadyIfSimulated{"verdict", "%1: ready, as far as a simulation shows"};
constexpr Message kGoalNotMet{"verdict", "%1: the goal is not met"};
constexpr Message kBelowFloor{"verdict", "%1: not ready, since it is too inaccurate"};
constexpr Message kAccuracyUnknown{"verdict", "%1: the accuracy is unmeasured"};

const Message& endingOf(const Document& document) {
    const Evaluation& evaluation = *document.evaluation;
    const Accuracy& accuracy = evaluation.accuracy;
    if (evaluation.goalMet == false) return document.recipe.goal.isSet() ? kGoalNotMet : kBelowFloor;
    if (std::isnan(accuracy.worstSnrDb()) && !accuracy.agreement && accuracy.figures().empty()) return kAccuracyUnknown;
    // Widths alone have no floor to miss, but neither is a model below it ready.
    if (!evaluation.goalMet && !ruleOn(accuracy, {}, Floor()).isMet()) return kBelowFloor;
    if (evaluation.origin == SampleOrigin::CalibrationSamples) return kLikelyReady;
    return evaluation.simulated ? kReadyIfSimulated : kReady;
}

}  // namespace

std::string verdictOf(const Document& document, const Translate& translate) {
    const auto words = [&](std::string_view english) { return translate ? translate(english) : std::string(english); };
    const auto factor = [&](double ratio, const Message& below, const Message& above) {
        return substitute(words((ratio <= 1 ? below : above).problem), {formatDecimal(std::max(ratio, 1 / ratio))});
    };
    const Evaluation& evaluation = *document.evaluation;
    const Accuracy& accuracy = evaluation.accuracy;
    Names parts{factor(double(evaluation.bytes) / double(evaluation.floatBytes), kSmaller, kLarger)};
    if (const auto& latency = evaluation.latency)
        parts.push_back(std::abs(std::log(latency->ratio())) < 0.05
                            ? words(kAsFast.problem)
                            : factor(latency->ratio(), kFaster, kSlowerThanFloat));
    const std::vector<Figure> figures = accuracy.figures();
    if (!figures.empty() && (accuracy.evaluator || accuracy.task->isLabelled) && !std::isnan(figures[0].drop())) {
        parts.push_back(words(figures[0].metric) + " " + figures[0].changeText(words(kTo.problem)));
    } else {
        if (!std::isnan(accuracy.worstSnrDb())) parts.push_back(formatDecimal(accuracy.worstSnrDb()) + " dB");
        if (accuracy.hasClasses && accuracy.agreement)
            parts.push_back(substitute(words(kSameAnswers.problem), {formatDecimal(*accuracy.agreement)}));
    }
    return substitute(words(endingOf(document).problem), {joined(parts)});
}

std::vector<const TradeOff*> unbeatenPoints(const Frontier& frontier) {
    std::vector<const TradeOff*> points;
    // A prediction is no reason to leave out what was measured.
    std::vector<TradeOff> measured;
    std::ranges::copy_if(frontier.points, std::back_inserter(measured), &TradeOff::isMeasured);
    for (const TradeOff& point : frontier.points) {
        if (&point == frontier.adoptedPoint() || !isBeaten(point, point.isMeasured ? measured : frontier.points))
            points.push_back(&point);
    }
    return points;
}

}  // namespace equant
