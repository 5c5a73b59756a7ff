#include "core/base/text.h"
#include "core/graph/dataflow.h"
#include "core/tasks/embedder.h"
#include "core/tasks/task.h"

namespace equant {
namespace {

constexpr size_t kNeighbours = 5;
/// Neighbours are sought among this many samples at most, so that the work does not grow with their square.
constexpr size_t kLargestPool = 1024;
constexpr int64_t kFewestDimensions = 16;

class EmbeddingExaminer : public Examiner {
public:
    explicit EmbeddingExaminer(const Subject& subject) : m_embedder(subject) {
        measures = {{Message{"metric-cosine", "cosine"}}, {Message{"metric-neighbours", "neighbours kept"}}};
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Both<Direction> directions{m_embedder.directionIn(one, 0), m_embedder.directionIn(one, 1)};
        const double cosine = std::min(cosineOf(directions[0], directions[1]), 1.F);
        return {{{{100, NAN, 1}, {100 * cosine, NAN, 1}}}, 1 - cosine, {}, directions};
    }

    void relate(std::span<Outcome> outcomes, const Samples& samples) const override {
        const size_t pools = (outcomes.size() + kLargestPool - 1) / kLargestPool;
        Context().forEach(outcomes.size() > 2 ? outcomes.size() : 0, [&](size_t own, size_t) {
            Outcome& outcome = outcomes[own];
            const Both<std::vector<size_t>> nearest{nearestTo(own, outcomes, 0, pools),
                                                    nearestTo(own, outcomes, 1, pools)};
            const auto kept =
                std::ranges::count_if(nearest[1], [&](size_t other) { return contains(nearest[0], other); });
            for (const size_t side : {0, 1}) {
                for (const size_t other : nearest[side]) outcome.answers[side].push_back(samples.caption(other));
            }
            outcome.sums[0][1] = 100;
            outcome.sums[1][1] = 100 * double(kept) / double(nearest[0].size());
            outcome.damage += double(std::ssize(nearest[0]) - kept);
        });
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override {
        Exhibit exhibit = bothPanes(one.samples.picture(one.position));
        for (const size_t side : {0, 1}) {
            for (const std::string& name : answers[side])
                exhibit.panes[side].text.push_back({name + "\n", markOf(side, !contains(answers[1 - side], name))});
        }
        return exhibit;
    }

private:
    static std::vector<size_t> nearestTo(size_t own, std::span<const Outcome> outcomes, size_t side, size_t pools) {
        const auto directionOf = [&](size_t i) -> const Direction& {
            return std::any_cast<const Both<Direction>&>(outcomes[i].details)[side];
        };
        std::vector<std::pair<float, size_t>> others;
        for (size_t other = own % pools; other < outcomes.size(); other += pools) {
            if (other != own)
                others.emplace_back(-std::fmax(cosineOf(directionOf(own), directionOf(other)), -1.F), other);
        }
        const auto last = others.begin() + ptrdiff_t(std::min(kNeighbours, others.size() / 2));
        std::ranges::partial_sort(others, last);
        std::vector<size_t> nearest;
        for (auto other = others.begin(); other != last; ++other) nearest.push_back(other->second);
        return nearest;
    }

    Embedder m_embedder;
};

Suits suitsEmbedding(const Subject& subject) {
    const std::string name = Embedder(subject).output;
    const Tensor& output = subject.results.at(name);
    if (subject.samples.rollout() != nullptr) return Suits::No;
    const bool isVector = output.rank() > 1 && std::ranges::max(output.shape()) == int64_t(output.size());
    if (!isFloating(output.type()) ||
        !(isVector ? output.size() >= kFewestDimensions : output.rank() == 3 && output.shape()[2] >= kFewestDimensions))
        return Suits::No;
    const Node* origin = Dataflow(subject.graph).originOf(name);
    const bool normalizes =
        origin != nullptr && (origin->op.ends_with("Normalization") ||
                              (origin->is("Div") && subject.graph.constant(origin->input(1)) == nullptr));
    const bool isLikely = nameMentions(name, {"embed", "feat", "hidden", "pooler"}) || (normalizes && isVector);
    return isLikely && subject.labels() == Truths::Kind::None ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task embeddingTask() {
    return {"embedding", Message{"task-embedding", "Embedding"}, suitsEmbedding,
            [](const Subject& subject) { return std::make_unique<EmbeddingExaminer>(subject); }};
}

}  // namespace equant
