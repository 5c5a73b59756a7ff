#include "ui/workspace/choices.h"

#include "ui/base/text.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

QString recipeSummary(const Recipe& recipe) {
    const auto width = [](std::optional<Precision> precision) { return precision ? nameOf(*precision) : kAutomatic; };
    Names parts{Path(recipe.target).stem().string(), nameOf(recipe.preset),
                width(recipe.weights) + '/' + width(recipe.activations)};
    if (recipe.granularity) parts.push_back("per-" + nameOf(*recipe.granularity));
    if (recipe.optimize) parts.push_back(nameOf(*recipe.optimize));
    if (recipe.calibrator != kAutoCalibrator) parts.push_back(recipe.calibrator);
    if (recipe.goal.isSet()) parts.push_back(goalText(recipe.goal).toStdString());
    for (const auto& [step, on] : recipe.steps) parts.push_back((on ? "+" : "−") + step);
    if (!recipe.edits.empty()) parts.push_back(Text::tr("edits: %1").arg(recipe.edits.size()).toStdString());
    return joinedNames(parts);
}

Choice resultOf(const std::shared_ptr<const RunRecord>& run, const QString& name) {
    const Evaluation& result = run->evaluation;
    const Accuracy& accuracy = result.accuracy;
    Choice choice{run->foreign.empty() ? Choice::Origin::EarlierRun : Choice::Origin::Foreign,
                  run->foreign.empty() ? name : fromPath(run->foreign.filename()),
                  {.cost = NAN,
                   .bytes = result.bytes,
                   .snrDb = accuracy.worstSnrDb(),
                   .drop = accuracy.drop(),
                   .dropError = accuracy.dropError,
                   .meetsGoal = result.goalMet != false},
                  {},
                  run,
                  true};
    if (accuracy.task && accuracy.task->figures.size() > 1 && accuracy.task->figures[1].metric == "KL")
        choice.point.divergence = accuracy.task->figures[1].quantized;
    if (!result.latency) return choice;
    choice.point.timeRatio = choice.point.cost = result.latency->ratio();
    choice.timeNoise = result.latency->noise;
    return choice;
}

QString roughly(const TradeOff& point) { return point.isMeasured ? "" : "≈ "; }

}  // namespace

std::vector<Choice> choicesOf(const std::vector<TradeOff>& points) {
    std::vector<Choice> choices;
    for (const TradeOff& point : points)
        choices.push_back({.name = Text::tr("Point %1").arg(choices.size() + 1), .point = point});
    return choices;
}

std::vector<Choice> choicesOf(const Document& document) {
    std::vector<Choice> choices = choicesOf(document.search ? document.search->points : std::vector<TradeOff>());
    for (size_t number = 1; const RunRecord& record : document.earlierRuns) {
        const auto run = std::make_shared<const RunRecord>(record);
        choices.push_back(
            resultOf(run, Text::tr("Run %1: %2").arg(QString::number(number), recipeSummary(run->recipe))));
        for (const TradeOff& point : run->points) {
            const auto isIt = [&](const Choice& known) {
                return known.point.assignment == point.assignment && known.point.snrDb == point.snrDb;
            };
            if (std::ranges::none_of(choices, isIt))
                choices.push_back(
                    {Choice::Origin::EarlierRun, Text::tr("A point of run %1").arg(number), point, {}, run});
        }
        ++number;
    }
    if (!document.evaluation) return choices;
    Choice now = resultOf(std::make_shared<const RunRecord>(document.record()), recipeSummary(document.recipe));
    now.isCurrent = true;
    const TradeOff* adopted = document.search ? document.search->adoptedPoint() : nullptr;
    if (adopted == nullptr || !std::ranges::all_of(document.recipe.edits, [](const Edit& edit) {
            return std::holds_alternative<edits::Adopt>(edit);
        })) {
        choices.push_back(now);
        return choices;
    }
    Choice& own = choices[adopted - document.search->points.data()];
    // The planner may have taken a point on its prediction, which the verification has measured since.
    now.point.assignment = own.point.assignment;
    if (!now.point.timeRatio) now.point.cost = own.point.cost;
    own = {own.origin, own.name, own.point.isMeasured ? own.point : now.point, {}, now.run, true, true};
    return choices;
}

QString shareText(double share, std::optional<double> noise) {
    return noise ? decimal(100 * share, 0) + " ± " + percent(std::ceil(100 * *noise), 0) : percent(100 * share, 0);
}

QString timeText(const Choice& choice) {
    const double share = choice.point.timeRatio.value_or(choice.point.cost);
    return share > 0 ? roughly(choice.point) + shareText(share, choice.timeNoise) : "—";
}

QString noiseText(const TradeOff& point) {
    if (point.divergence) return roughly(point) + significant(*point.divergence, 2);
    const bool hasError = point.isMeasured && point.snrError > 0 && point.snrDb < 100;
    return hasError ? decimal(point.snrDb) + " ± " + decibels(point.snrError) : roughly(point) + decibels(point.snrDb);
}

QString dropText(const TradeOff& point) {
    return point.drop ? decimal(*point.drop) + " ± " + decimal(point.dropError) : "—";
}

}  // namespace equant::ui
