#include "core/goals/ruling.h"

#include "core/base/text.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kNotShown{
    "goal-not-shown",
    "The figure of %1 is within the goal of %2, but %3 samples are too few to show that it holds on others.",
    "About %4 samples would do, for instance as evaluation data."};
constexpr Message kNoisyOutput{"floor-missed", "The output '%1' keeps %2 dB, and the floor is %3 dB.",
                               "Give more samples, or state the accuracy that you need as a goal."};
constexpr Message kBrokenOutput{"floor-missed", "The output '%1' cannot be compared with the float model's any more.",
                                kNoisyOutput.remedy};
constexpr Message kDiverges{"floor-missed", "The KL from the float model is %1, and the floor allows %2.",
                            kNoisyOutput.remedy};
constexpr Message kAnswersChange{"floor-missed", "Only %1% of the float model's answers stay, and the floor is %2%.",
                                 kNoisyOutput.remedy};
constexpr Message kLossShown{"floor-missed", "The labels show a loss of %1 points, and the floor allows %2.",
                             kNoisyOutput.remedy};

/// The floor is no promise for new samples, so the planner pays no more than this to be sure of it.
constexpr double kLargestFloorMarginDb = 3;
constexpr double kMostSamplesAsked = 1e6;

double samplesToShow(const Metric& metric, const Accuracy& accuracy, double bound) {
    auto samples = double(accuracy.samples);
    while (samples < kMostSamplesAsked && !metric.standing(accuracy, bound, {samples}).meets) samples *= 1.25;
    const double unit = std::pow(10, std::floor(std::log10(samples)));
    return std::ceil(samples / unit) * unit;
}

class FloorCheck {
public:
    FloorCheck(Ruling& ruling, const Accuracy& accuracy, const Floor& floor, const Prospect& prospect)
        : m_ruling(ruling), m_accuracy(accuracy), m_floor(floor), m_prospect(prospect) {}

    void run(const Goal& goal) {
        const bool boundsSnr = goal.bound(kMinSnr).has_value();
        const bool isLanguageModel = m_accuracy.task && m_accuracy.task->name == "language-model";
        for (const OutputError& output : m_accuracy.outputs) {
            if (goal.needsTask() && (output.isAnswer || m_accuracy.evaluator)) continue;
            if (output.agreement) decisions(*output.agreement);
            if (!boundsSnr && !isLanguageModel) amounts(output);
        }
        if (boundsSnr || goal.needsTask()) return;
        if (isLanguageModel) return divergence(m_accuracy.task->figures.at(1));
        if (m_accuracy.hasClasses && m_accuracy.agreement) decisions(*m_accuracy.agreement);
        const bool isLabelled = m_accuracy.top1 || (m_accuracy.task && m_accuracy.task->isLabelled);
        if (!isLabelled || m_accuracy.evaluator || !m_accuracy.drop()) return;
        const double shown =
            *m_accuracy.drop() - 2 * m_accuracy.dropError + std::min(spare(m_accuracy.dropError), m_accuracy.dropError);
        note(20 * std::log10(std::max(shown / m_floor.points, 1e-9)),
             warning(kLossShown, formatDecimal(*m_accuracy.drop()), m_floor.points));
    }

private:
    [[nodiscard]] double spare(double error) const {
        return m_prospect.spare * error * std::sqrt(double(m_accuracy.samples) / m_prospect.samples);
    }

    void note(double missingDb, const Diagnostic& reason) {
        m_ruling.missingDb = std::max(m_ruling.missingDb, missingDb);
        if (missingDb > 1e-9) m_ruling.reasons.push_back(reason);
    }

    void amounts(const OutputError& output) {
        if (output.obstacle == Obstacle::NotFinite || output.obstacle == Obstacle::OtherShape)
            note(m_floor.snrDb, warning(kBrokenOutput, output.name));
        if (std::isnan(output.snrDb)) return;
        note(m_floor.snrDb - output.snrDb + std::min(spare(output.snrError), kLargestFloorMarginDb),
             warning(kNoisyOutput, output.name, formatDecimal(output.snrDb, 2), m_floor.snrDb));
    }

    void divergence(const Figure& figure) {
        const double most = figure.quantized * (m_prospect.spare > 0 ? 1.3 : 1);
        note(std::isnan(most) ? kExactDb : 10 * std::log10(std::max(most / m_floor.divergence, 1e-9)),
             warning(kDiverges, formatDecimal(figure.quantized, 3), m_floor.divergence));
    }

    void decisions(double agreement) {
        const double changed = 100 - agreement;
        const double most = changed + spare(std::sqrt(changed * agreement / double(m_accuracy.samples)));
        note(20 * std::log10(std::max(most / (100 - m_floor.decisions), 1e-9)),
             warning(kAnswersChange, formatDecimal(agreement), m_floor.decisions));
    }

    Ruling& m_ruling;
    const Accuracy& m_accuracy;
    const Floor& m_floor;
    const Prospect& m_prospect;
};

}  // namespace

Ruling ruleOn(const Accuracy& accuracy, const Goal& goal, const std::optional<Floor>& floor, const Prospect& prospect) {
    Ruling ruling;
    for (const auto& [name, bound] : goal.bounds) {
        const Metric& metric = metrics().at(name);
        const Standing standing = metric.standing(accuracy, bound, prospect);
        ruling.missingDb = std::max(ruling.missingDb, standing.missingDb);
        if (standing.meets) continue;
        const double figure = metric.figure(accuracy);
        const Names texts{formatDecimal(bound, metric.decimals), formatDecimal(figure, metric.decimals)};
        ruling.reasons.push_back(
            metric.isWithin(figure, bound)
                ? warning(kNotShown, texts[1], texts[0], accuracy.samples,
                          size_t(samplesToShow(metric, accuracy, bound)))
                : warning(std::isnan(figure) ? metric.unmeasured : metric.missed, texts[0], texts[1]));
    }
    if (floor && accuracy.samples > 0) FloorCheck(ruling, accuracy, *floor, prospect).run(goal);
    return ruling;
}

}  // namespace equant
