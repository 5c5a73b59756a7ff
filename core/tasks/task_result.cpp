#include "core/tasks/task_result.h"

#include "core/base/random.h"
#include "core/base/text.h"

namespace equant {
namespace {

/// Many samples give a narrow interval, whose ends need fewer draws for the same digits.
size_t drawsFor(size_t samples) { return std::clamp<size_t>(200'000 / samples, 200, 1000); }

void takeSpread(Figure& figure, std::vector<double> changes) {
    std::erase_if(changes, [](double change) { return !std::isfinite(change); });
    if (changes.empty() || std::isnan(figure.drop())) return;
    std::ranges::sort(changes);
    const auto count = double(changes.size());
    const auto tail = size_t(0.025 * count);
    figure.interval = {changes[tail], changes[changes.size() - 1 - tail]};
    const double mean = std::accumulate(changes.begin(), changes.end(), 0.0) / count;
    double squares = 0;
    for (const double change : changes) squares += (change - mean) * (change - mean);
    figure.error = std::sqrt(squares / count);
}

void bootstrap(std::vector<Figure>& figures, const Scorer& score, size_t samples) {
    std::vector changes(figures.size(), std::vector<double>(drawsFor(samples)));
    Context().forEach(drawsFor(samples), [&](size_t draw, size_t) {
        Random random(draw);
        std::vector<uint32_t> weights(samples);
        for (size_t i = 0; i < samples; ++i) ++weights[random.below(samples)];
        const Both<std::vector<double>> drawn{score(0, weights), score(1, weights)};
        for (size_t i = 0; i < figures.size(); ++i) changes[i][draw] = drawn[1][i] - drawn[0][i];
    });
    for (size_t i = 0; i < figures.size(); ++i) takeSpread(figures[i], std::move(changes[i]));
}

}  // namespace

std::string Figure::text(double value) const {
    if (std::isnan(value)) return "";
    if (unit.empty()) return fmt::format("{:.5g}", value);
    return formatDecimal(value, 2) + (unit == "%" ? "" : " ") + unit;
}

std::string Figure::changeText(std::string_view to) const {
    if (std::isnan(drop())) return "";
    const auto change = [&](double value) {
        return unit.empty() ? fmt::format("{:+.3g}", value) : fmt::format("{:+.2f}", value);
    };
    const std::string own = change(quantized - ofFloat);
    return interval.empty() ? own : fmt::format("{} ({} {} {})", own, change(interval[0]), to, change(interval[1]));
}

TaskResult scoreTask(const Examiner& examiner, std::span<const Outcome> outcomes) {
    TaskResult result{examiner.task, examiner.isLabelled};
    const Scorer score = examiner.scorerOf(outcomes);
    const std::vector<uint32_t> once(outcomes.size(), 1);
    const Both<std::vector<double>> all{score(0, once), score(1, once)};
    for (size_t i = 0; const Measure& measure : examiner.measures) {
        result.figures.push_back({std::string(measure.name.problem), std::string(measure.unit), measure.isLoss,
                                  measure.isRelative, all[0][i], all[1][i]});
        ++i;
    }
    for (size_t i = result.figures.size(); i < std::min(all[0].size(), all[1].size()); ++i) {
        if (!std::isnan(all[0][i] + all[1][i]))
            result.classes.push_back({examiner.nameOfClass(i - result.figures.size()), all[0][i], all[1][i]});
    }
    std::ranges::stable_sort(result.classes, {}, [](const ClassFigure& one) { return one.quantized - one.ofFloat; });
    if (outcomes.size() > 1) bootstrap(result.figures, score, outcomes.size());
    return result;
}

}  // namespace equant
