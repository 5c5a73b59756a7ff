#include "core/base/text.h"
#include "core/tasks/class_output.h"
#include "core/tasks/task.h"

#include <numeric>

namespace equant {
namespace {

constexpr size_t kTopClasses = 5;

class ClassExaminer : public Examiner {
public:
    explicit ClassExaminer(const Subject& subject) : m_output(ClassOutput::of(subject.graph, true)) {
        isLabelled = subject.samples.hasLabels();
        classes = subject.classNames;
        if (!m_output.isPicked) {
            const std::vector<float> first = subject.results.at(m_output.name).toFloats();
            m_givesShares =
                std::ranges::min(first) >= 0 && std::abs(std::accumulate(first.begin(), first.end(), 0.0) - 1) < 0.05;
        }
        measures = {{Message{"metric-top1", "top-1"}}};
        if (!m_output.isPicked && subject.results.at(m_output.name).size() > kTopClasses)
            measures.push_back({Message{"metric-top5", "top-5"}});
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Both<Ranking> rankings{rankingIn(one.results[0]), rankingIn(one.results[1])};
        if (rankings[0].empty()) return {};
        const int64_t truth = isLabelled ? one.samples.label(one.position) : rankings[0][0].kind;
        Outcome outcome;
        for (const size_t side : {0, 1}) {
            const auto found = std::ranges::find(rankings[side], truth, &Ranked::kind);
            const bool isAmong = found != rankings[side].end();
            outcome.sums[side] = {isAmong && found == rankings[side].begin() ? 100.0 : 0.0, isAmong ? 100.0 : 0.0, 1};
        }
        const auto kept = std::ranges::find(rankings[1], rankings[0][0].kind, &Ranked::kind);
        const bool isKept = kept != rankings[1].end();
        outcome.damage = double(!isKept || kept != rankings[1].begin()) +
                         std::abs(rankings[0][0].probability - (isKept ? kept->probability : 0));
        return outcome;
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        Exhibit exhibit = bothPanes(one.samples.picture(one.position));
        const Both<Ranking> rankings{rankingIn(one.results[0]), rankingIn(one.results[1])};
        const bool changed = rankings[0].empty() || rankings[1].empty() || rankings[0][0].kind != rankings[1][0].kind;
        for (const size_t side : {0, 1}) {
            std::vector<TextRun>& text = exhibit.panes[side].text;
            for (const auto& [kind, probability] : rankings[side]) {
                const std::string share = m_output.isPicked ? "" : formatDecimal(100 * probability) + "%  ";
                text.push_back({share + nameOfClass(kind) + "\n", markOf(side, changed && text.empty())});
            }
        }
        if (isLabelled)
            exhibit.panes.push_back(
                {.title = kLabelPane.problem, .text = {{nameOfClass(one.samples.label(one.position))}}});
        return exhibit;
    }

protected:
    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        std::vector<double> figures = Examiner::figuresFrom(sums);
        figures.resize(measures.size());
        return figures;
    }

private:
    struct Ranked {
        int64_t kind;
        double probability;
    };
    using Ranking = std::vector<Ranked>;

    [[nodiscard]] Ranking rankingIn(const Feed& results) const {
        const std::vector<int64_t> picked = m_output.classesIn(results);
        if (picked.empty() || picked[0] < 0) return {};
        if (m_output.isPicked) return {{picked[0], 1}};
        std::vector<float> scores = results.at(m_output.name).toFloats();
        scores.resize(scores.size() / picked.size());
        // Quantized shares no longer add up to 1, since the small ones are rounded away.
        const std::vector<double> probabilities =
            m_givesShares ? std::vector<double>(scores.begin(), scores.end()) : probabilitiesOf(scores);
        Ranking ranking;
        for (size_t i = 0; i < scores.size(); ++i) ranking.push_back({int64_t(i), probabilities[i]});
        const auto last = ranking.begin() + ptrdiff_t(std::min(kTopClasses, ranking.size()));
        std::ranges::partial_sort(ranking, last, {},
                                  [&](const Ranked& one) { return std::pair(-scores[one.kind], one.kind); });
        ranking.erase(last, ranking.end());
        return ranking;
    }

    ClassOutput m_output;
    bool m_givesShares = false;
};

Suits suitsClassification(const Subject& subject) {
    const bool isWanted = subject.samples.hasLabels() || subject.options.name == kClassification;
    const ClassOutput output = ClassOutput::of(subject.graph, isWanted || !subject.classNames.empty());
    if (subject.samples.rollout() != nullptr || output.classesIn(subject.results).empty() ||
        (!isWanted && subject.labels() != Truths::Kind::None))
        return Suits::No;
    const bool isNamed = !output.isPicked && subject.classNames.size() == subject.results.at(output.name).size();
    return ClassOutput::of(subject.graph, isWanted).isCertain || isNamed ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task classificationTask() {
    return {kClassification, Message{"task-classification", "Classification"}, suitsClassification,
            [](const Subject& subject) { return std::make_unique<ClassExaminer>(subject); }};
}

}  // namespace equant
