#include "core/base/text.h"
#include "core/tasks/groups.h"
#include "core/tasks/text_metrics.h"

namespace equant {
namespace {

constexpr size_t kLongestAnswer = 30;

/// What a model finds in one window of a context.
struct FoundAnswer {
    std::string text;
    float score = -INFINITY;
    float scoreOfNone = 0;
};

struct AnswerWindow {
    uint64_t group = 0;
    Both<FoundAnswer> found;
    Names answers;
};

class AnswerExaminer : public Examiner {
public:
    explicit AnswerExaminer(const Subject& subject) : m_outputs(subject.outputs()) {
        isLabelled = subject.labels() == Truths::Kind::Answers;
        m_mayHaveNone = isLabelled && std::ranges::any_of(subject.samples.truths().each,
                                                          [](const Truth& truth) { return truth.texts.empty(); });
        if (nameMentions(m_outputs[1], {"start"})) std::swap(m_outputs[0], m_outputs[1]);
        measures = {{Message{"metric-answer-f1", "answer F1"}}, {Message{"metric-exact", "exact match"}}};
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        return {.details = AnswerWindow{one.samples.group(one.position).value(),
                                        {answerIn(one, 0), answerIn(one, 1)},
                                        one.samples.truth(one.position).texts},
                .margin = marginIn(one)};
    }

    void relate(std::span<Outcome> outcomes, const Samples& /*samples*/) const override {
        for (const std::vector<Outcome*>& windows : groupsAmong<AnswerWindow>(outcomes)) {
            const Both<std::string> given{bestIn(windows, 0), bestIn(windows, 1)};
            Outcome& first = *windows[0];
            for (const size_t side : {0, 1}) {
                const AnswerScore score =
                    scoreAnswer(given[side], isLabelled ? std::any_cast<const AnswerWindow&>(first.details).answers
                                                        : Names{given[0]});
                first.sums[side] = {score.f1, score.exact, 1};
                first.answers[side] = {given[side]};
            }
            // Only the window that holds the answer decides.
            const std::optional<Margin> margin =
                std::ranges::max(windows, {}, [](const Outcome* window) {
                    return std::any_cast<const AnswerWindow&>(window->details).found[0].score;
                })->margin;
            for (Outcome* window : windows) window->margin = window == &first ? margin : std::nullopt;
            first.damage = 100 - scoreAnswer(given[1], {given[0]}).f1;
        }
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override {
        const Both<Names> given =
            answers[0].empty() ? Both<Names>{Names{answerIn(one, 0).text}, Names{answerIn(one, 1).text}} : answers;
        Exhibit exhibit = bothPanes();
        for (const size_t side : {0, 1})
            exhibit.panes[side].text = {{joined(given[side]), markOf(side, given[0] != given[1])}};
        if (isLabelled)
            exhibit.panes.push_back(
                {.title = kLabelPane.problem, .text = {{joined(one.samples.truth(one.position).texts, "\n")}}});
        return exhibit;
    }

private:
    /// Of the answer's start or its end, whichever is less sure.
    [[nodiscard]] std::optional<Margin> marginIn(const Case& one) const {
        std::optional<Margin> closest;
        for (const std::string& output : std::span(m_outputs).first(2)) {
            const Both<std::vector<float>> scores{one.results[0].at(output).toFloats(),
                                                  one.results[1].at(output).toFloats()};
            if (scores[0].size() < 2 || scores[0].size() != scores[1].size()) return {};
            if (const Margin margin = marginOf(scores[0], scores[1]); !closest || margin.lead < closest->lead)
                closest = margin;
        }
        return closest;
    }

    [[nodiscard]] FoundAnswer answerIn(const Case& one, size_t side) const {
        const Truth& truth = one.samples.truth(one.position);
        const std::vector<float> starts = one.results[side].at(m_outputs[0]).toFloats();
        const std::vector<float> ends = one.results[side].at(m_outputs[1]).toFloats();
        const size_t tokens = std::min({starts.size(), ends.size(), truth.places.size()});
        FoundAnswer best{.scoreOfNone = tokens > 0 ? starts[0] + ends[0] : 0};
        for (size_t first = 0; first < tokens; ++first) {
            for (size_t last = first; last < std::min(tokens, first + kLongestAnswer) && truth.places[last].second > 0;
                 ++last) {
                if (!(starts[first] + ends[last] > best.score)) continue;
                best.score = starts[first] + ends[last];
                best.text =
                    truth.text.substr(truth.places[first].first, truth.places[last].second - truth.places[first].first);
            }
        }
        return best;
    }

    [[nodiscard]] std::string bestIn(const std::vector<Outcome*>& windows, size_t side) const {
        FoundAnswer best;
        float none = INFINITY;
        for (const Outcome* window : windows) {
            const FoundAnswer& found = std::any_cast<const AnswerWindow&>(window->details).found[side];
            if (found.score > best.score) best = found;
            none = std::min(none, found.scoreOfNone);
        }
        return m_mayHaveNone && none > best.score ? "" : best.text;
    }

    Names m_outputs;
    bool m_mayHaveNone = false;
};

Suits suitsAnswering(const Subject& subject) {
    const Truths& truths = subject.samples.truths();
    const Names outputs = subject.outputs();
    if (outputs.size() < 2 || truths.groups.empty() || truths.each[0].places.empty()) return Suits::No;
    const auto pointsAtTokens = [&](const std::string& name) {
        return subject.results.at(name).size() == subject.samples.truth(0).places.size();
    };
    return pointsAtTokens(outputs[0]) && pointsAtTokens(outputs[1]) ? Suits::Likely : Suits::No;
}

}  // namespace

Task questionAnsweringTask() {
    return {"question-answering", Message{"task-question-answering", "Question answering"}, suitsAnswering,
            [](const Subject& subject) { return std::make_unique<AnswerExaminer>(subject); }};
}

}  // namespace equant
