#include "core/base/text.h"
#include "core/data/samples/rollout.h"
#include "core/tasks/entities.h"
#include "core/tasks/task.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kTagsUnnamed{"labels-unfit",
                               "The model does not name its tags, so it is not known where an entity begins.",
                               "Give their names, such as O and B-PER, with --class-names."};
constexpr Message kTagBeyondModel{"labels-unfit", "The tag %1 is none of the model's %2.",
                                  "Write the tags by their names, such as B-PER."};
constexpr Message kOtherEntities{"labels-unfit", "The labels' entities (%1) are none of the model's (%2).",
                                 "Rename them, or give the model's names with --class-names."};
constexpr Message kEntitiesMissed{
    "accuracy-at-chance", "The float model has an entity F1 of only %1 on these samples.",
    "If the tags are numbers, the data may count them otherwise than the model. Write them by their names."};

class TagExaminer : public Examiner {
public:
    explicit TagExaminer(const Subject& subject) : m_output(subject.outputs()[0]), m_tags(subject.classNames) {
        isLabelled = subject.labels() == Truths::Kind::Tags;
        measures = {{Message{"metric-entity-f1", "entity F1"}},
                    {Message{"metric-precision", "precision"}},
                    {Message{"metric-recall", "recall"}}};
        const size_t count = subject.results.at(m_output).shape().back();
        if (m_tags.size() != count || m_tags[0].starts_with("LABEL_")) {
            if (isLabelled) throw Error(failure(kTagsUnnamed).in(subject.graph.file));
            m_tags = {"O"};
            while (m_tags.size() < count) m_tags.push_back(fmt::format("S-{}", m_tags.size()));
        }
        addKinds(m_tags, classes);
        if (!isLabelled) return;
        Names labelled;
        for (const Truth& truth : subject.samples.truths().each) addKinds(tagsOf(truth), labelled);
        if (!labelled.empty() && std::ranges::find_first_of(labelled, classes) == labelled.end())
            throw Error(failure(kOtherEntities, joinedFew(labelled), joinedFew(classes)));
        std::ranges::copy_if(labelled, std::back_inserter(classes),
                             [&](const std::string& kind) { return !contains(classes, kind); });
    }

    /// The sums are of entities that are right, found and true: for all kinds, and then for each.
    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Reading reading = read(one);
        const Both<std::vector<Entity>> found{entitiesIn(reading.tags[0]), entitiesIn(reading.tags[1])};
        const std::vector<Entity> truth = isLabelled ? entitiesIn(reading.labels) : found[0];
        Outcome outcome{.margin = reading.closest};
        for (const size_t side : {0, 1}) {
            std::vector<double>& sums = outcome.sums[side] = std::vector<double>(3 * (classes.size() + 1));
            const auto count = [&](const Entity& entity, size_t what) {
                ++sums[what];
                ++sums[3 * (std::ranges::find(classes, entity.kind) - classes.begin() + 1) + what];
            };
            for (const Entity& entity : found[side]) {
                if (contains(truth, entity)) count(entity, 0);
                count(entity, 1);
                outcome.damage += contains(found[1 - side], entity) ? 0 : 1;
            }
            for (const Entity& entity : truth) count(entity, 2);
        }
        return outcome;
    }

    [[nodiscard]] Diagnostics doubtsAbout(double floatFigure) const override {
        // With the kinds numbered otherwise, one of four may still agree.
        return isLabelled && floatFigure < 35 ? Diagnostics{warning(kEntitiesMissed, formatDecimal(floatFigure))}
                                              : Diagnostics();
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        const Reading reading = read(one);
        Exhibit exhibit = bothPanes();
        if (isLabelled) exhibit.panes.push_back({kLabelPane.problem});
        for (size_t pane = 0; pane < exhibit.panes.size(); ++pane) {
            const Names& tags = pane < 2 ? reading.tags[pane] : reading.labels;
            for (size_t i = 0; i < tags.size(); ++i)
                exhibit.panes[pane].text.push_back(
                    {reading.words[i] + (tags[i] == "O" ? " " : "[" + tags[i] + "] "),
                     markOf(pane, pane < 2 && reading.tags[0][i] != reading.tags[1][i])});
        }
        return exhibit;
    }

protected:
    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        const auto f1 = [&](size_t at) { return 200 * sums[at] / (sums[at + 1] + sums[at + 2]); };
        std::vector<double> figures{f1(0), 100 * sums[0] / std::max(sums[1], 1.0),
                                    100 * sums[0] / std::max(sums[2], 1.0)};
        for (size_t at = 3; at < sums.size(); at += 3) figures.push_back(f1(at));
        return figures;
    }

private:
    struct Reading {
        Names words;
        Both<Names> tags;
        Names labels;
        std::optional<Margin> closest;
    };

    static void addKinds(const Names& tags, Names& kinds) {
        for (const Entity& entity : entitiesIn(tags)) {
            if (!contains(kinds, entity.kind)) kinds.push_back(entity.kind);
        }
    }

    /// Numbers are the model's own.
    [[nodiscard]] Names tagsOf(const Truth& truth) const {
        Names tags = truth.texts;
        for (std::string& tag : tags) {
            const auto number = parseInteger(tag);
            if (number && size_t(*number) >= m_tags.size()) throw Error(failure(kTagBeyondModel, tag, m_tags.size()));
            if (number) tag = m_tags[*number];
        }
        return tags;
    }

    /// Where the samples do not tell their words, each token counts as one.
    [[nodiscard]] Reading read(const Case& one) const {
        const Truth* truth = one.samples.truths().each.empty() ? nullptr : &one.samples.truth(one.position);
        const Names words = truth != nullptr ? splitLines(truth->text) : Names();
        const Names labels = isLabelled ? tagsOf(one.samples.truth(one.position)) : Names();
        const Both<std::vector<float>> scores{one.results[0].at(m_output).toFloats(),
                                              one.results[1].at(m_output).toFloats()};
        const Shape mask = one.feed.contains("attention_mask") ? one.feed.at("attention_mask").toIntegers() : Shape();
        Reading reading;
        for (size_t token = 0; (token + 1) * m_tags.size() <= std::min(scores[0].size(), scores[1].size()); ++token) {
            const bool hasPlace = truth != nullptr && token < truth->places.size() && truth->places[token].second > 0;
            if (truth != nullptr ? !hasPlace : token < mask.size() && mask[token] == 0) continue;
            const size_t word = hasPlace ? truth->places[token].first : token;
            reading.words.push_back(word < words.size() ? words[word] : std::to_string(word));
            if (isLabelled) reading.labels.push_back(labels.at(word));
            const auto row = [&](size_t side) {
                return std::span(scores[side]).subspan(token * m_tags.size(), m_tags.size());
            };
            for (const size_t side : {0, 1})
                reading.tags[side].push_back(m_tags[std::ranges::max_element(row(side)) - row(side).begin()]);
            if (const Margin margin = marginOf(row(0), row(1)); !reading.closest || margin.lead < reading.closest->lead)
                reading.closest = margin;
        }
        return reading;
    }

    std::string m_output;
    Names m_tags;
};

Suits suitsTokenClassification(const Subject& subject) {
    const Tensor& scores = subject.results.at(subject.outputs()[0]);
    if (!subject.feed.contains(kTokenIds) || scores.rank() != 3 || !isFloating(scores.type()) ||
        scores.shape()[2] < 2 || size_t(scores.shape()[1]) != subject.feed.at(kTokenIds).size() ||
        subject.samples.rollout() != nullptr)
        return Suits::No;
    const bool isNamed = std::cmp_equal(subject.classNames.size(), scores.shape()[2]);
    if (isNamed && (subject.labels() == Truths::Kind::Tags || contains(subject.classNames, "O"))) return Suits::Likely;
    if (nameMentions(subject.outputs()[0], {"hidden", "embed"})) return Suits::No;
    // A score for each word of a vocabulary is no tag.
    if (subject.labels() == Truths::Kind::Tags && scores.shape()[2] < 1000) return Suits::Likely;
    return isNamed || subject.options.name == "token-classification" ? Suits::Possibly : Suits::No;
}

}  // namespace

Task tokenClassificationTask() {
    return {"token-classification", Message{"task-token-classification", "Token classification"},
            suitsTokenClassification, [](const Subject& subject) { return std::make_unique<TagExaminer>(subject); }};
}

}  // namespace equant
