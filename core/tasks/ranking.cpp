#include "core/base/text.h"
#include "core/tasks/embedder.h"
#include "core/tasks/groups.h"

namespace equant {
namespace {

constexpr size_t kRanksCounted = 10;
constexpr size_t kRanksShown = 3;

/// A passage, or for a model that embeds, also a query.
struct RankedText {
    uint64_t group = 0;
    std::string passage;
    std::optional<double> relevance;  ///< absent for a query
    Both<Direction> results;          ///< the embedding, or else just the score
};

struct Contender {
    const RankedText* text;
    double relevance;
    Both<float> scores;
};

/// MRR and NDCG of passages in this order.
std::vector<double> scoreRanking(const std::vector<Contender>& ranked) {
    std::vector<double> gains;
    for (const Contender& one : ranked) gains.push_back(one.relevance);
    const auto discounted = [&] {
        double sum = 0;
        for (size_t rank = 0; rank < std::min(kRanksCounted, gains.size()); ++rank)
            sum += gains[rank] / std::log2(rank + 2);
        return sum;
    };
    const auto first = std::ranges::find_if(gains, [](double gain) { return gain > 0; });
    if (first == gains.end()) return {0, 0, 1};
    const double reciprocal = 100 / double(first - gains.begin() + 1);
    const double reached = discounted();
    std::ranges::sort(gains, std::greater());
    return {reciprocal, 100 * reached / discounted(), 1};
}

/// Between the first passage that fits and the nearest one that does not, in the float model's order.
std::optional<Margin> marginAmong(const std::vector<Contender>& ranked) {
    const auto first = std::ranges::find_if(ranked, [](const Contender& one) { return one.relevance > 0; });
    std::optional<Margin> closest;
    for (const Contender& other : first != ranked.end() ? std::span(ranked) : std::span<const Contender>()) {
        const auto gap = [&](size_t side) { return double(first->scores[side]) - other.scores[side]; };
        if (other.relevance <= 0 && (!closest || std::abs(gap(0)) < closest->lead))
            closest = Margin{std::abs(gap(0)), gap(1) - gap(0)};
    }
    return closest;
}

class RankingExaminer : public Examiner {
public:
    explicit RankingExaminer(const Subject& subject) : m_output(subject.outputs()[0]) {
        const std::vector<Truth>& truths = subject.samples.truths().each;
        isLabelled = subject.labels() == Truths::Kind::Relevance;
        if (!truths[0].relevance) m_embedder.emplace(subject);
        m_searchesAll = m_embedder && isLabelled && std::ranges::count(truths, 0.0, &Truth::relevance) == 0;
        measures = {{Message{"metric-mrr", "MRR"}}, {Message{"metric-ndcg", "NDCG@10"}}};
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Truth& truth = one.samples.truth(one.position);
        RankedText text{one.samples.group(one.position).value(), truth.text, truth.relevance};
        for (const size_t side : {0, 1}) {
            Direction& result = text.results[side] =
                m_embedder ? m_embedder->directionIn(one, side) : one.results[side].at(m_output).toFloats();
            if (!m_embedder && result.size() == 2) result = {result[1] - result[0]};
        }
        return {.details = std::move(text)};
    }

    void relate(std::span<Outcome> outcomes, const Samples& /*samples*/) const override {
        std::map<std::string_view, const RankedText*> passages;
        for (const Outcome& outcome : m_searchesAll ? outcomes : std::span<Outcome>()) {
            if (textOf(outcome).relevance) passages.emplace(textOf(outcome).passage, &textOf(outcome));
        }
        const auto groups = groupsAmong<RankedText>(outcomes);
        Context().forEach(groups.size(), [&](size_t group, size_t) {
            judge(contendersOf(groups[group], passages), *groups[group][0]);
        });
    }

    [[nodiscard]] Exhibit show(const Case& /*one*/, const Both<Names>& answers) const override {
        Exhibit exhibit = bothPanes();
        for (const size_t side : {0, 1}) {
            for (size_t rank = 0; rank < answers[side].size(); ++rank)
                exhibit.panes[side].text.push_back({fmt::format("{}. {}\n", rank + 1, answers[side][rank]),
                                                    markOf(side, answers[0].at(rank) != answers[1].at(rank))});
        }
        return exhibit;
    }

private:
    static const RankedText& textOf(const Outcome& outcome) {
        return std::any_cast<const RankedText&>(outcome.details);
    }

    /// The group's own passages, and all `others` as ones that do not fit.
    [[nodiscard]] std::vector<Contender> contendersOf(const std::vector<Outcome*>& group,
                                                      std::map<std::string_view, const RankedText*> others) const {
        const RankedText* query = nullptr;
        std::vector<Contender> all;
        for (const Outcome* outcome : group) {
            const RankedText& text = textOf(*outcome);
            if (!text.relevance) query = &text;
            if (text.relevance) all.push_back({&text, *text.relevance});
            others.erase(text.passage);
        }
        if (all.empty() || (m_embedder && query == nullptr)) return {};
        for (const auto& [passage, text] : others) all.push_back({text, 0});
        for (Contender& one : all) {
            for (const size_t side : {0, 1}) {
                const Direction& result = one.text->results[side];
                one.scores[side] =
                    std::fmax(query != nullptr ? cosineOf(query->results[side], result) : result.at(0), -INFINITY);
            }
        }
        return all;
    }

    void judge(std::vector<Contender> ranked, Outcome& outcome) const {
        if (ranked.empty()) return;
        for (const size_t side : {0, 1}) {
            // Among equals the one that fits comes last, so that a model gains nothing by giving all the same score.
            std::ranges::stable_sort(ranked, {},
                                     [&](const Contender& one) { return std::pair(-one.scores[side], one.relevance); });
            if (!isLabelled && side == 0) ranked[0].relevance = 1;
            outcome.sums[side] = scoreRanking(ranked);
            if (side == 0) outcome.margin = marginAmong(ranked);
            for (const Contender& one : std::span(ranked).first(std::min(kRanksShown, ranked.size())))
                outcome.answers[side].push_back((isLabelled && one.relevance > 0 ? "✓ " : "") + one.text->passage);
        }
        outcome.damage =
            std::abs(outcome.sums[0][0] - outcome.sums[1][0]) + double(outcome.answers[0] != outcome.answers[1]);
    }

    std::string m_output;
    std::optional<Embedder> m_embedder;
    bool m_searchesAll = false;  ///< the data lists only the passages that fit
};

Suits suitsRanking(const Subject& subject) {
    const Truths& truths = subject.samples.truths();
    if (truths.groups.empty() || !truths.each[0].places.empty()) return Suits::No;
    // Two scores with labels are a classifier's too.
    return subject.samples.hasLabels() ? Suits::Possibly : Suits::Likely;
}

}  // namespace

Task rankingTask() {
    return {"ranking", Message{"task-ranking", "Ranking"}, suitsRanking,
            [](const Subject& subject) { return std::make_unique<RankingExaminer>(subject); }};
}

}  // namespace equant
