#include "core/data/samples/samples.h"

#include <ranges>
#include <unordered_set>

namespace equant {
namespace {

/// Keeps evenly spaced feeds of a run whose length is not known in advance.
class StepRecorder {
public:
    explicit StepRecorder(size_t wanted) : m_wanted(wanted) {}

    void add(const Feed& feed) {
        m_last = feed;
        if (m_seen++ % m_stride != 0) return;
        m_kept.push_back(feed);
        if (m_kept.size() < 4 * m_wanted) return;
        std::erase_if(m_kept, [odd = true](const Feed&) mutable { return odd = !odd; });
        m_stride *= 2;
    }

    [[nodiscard]] std::vector<Feed> chosen(bool prefersLast) const {
        if (m_kept.empty() || m_seen <= m_wanted) return m_kept;
        if (m_wanted == 1) return {prefersLast ? m_last : m_kept[0]};
        std::vector<Feed> feeds;
        for (size_t i = 0; i + 1 < m_wanted; ++i) feeds.push_back(m_kept[i * m_kept.size() / (m_wanted - 1)]);
        feeds.push_back(m_last);
        return feeds;
    }

private:
    size_t m_wanted;
    size_t m_seen = 0;
    size_t m_stride = 1;
    std::vector<Feed> m_kept;
    Feed m_last;
};

}  // namespace

Feed Samples::run(const Session& model, const Feed& feed, bool isFloat, const std::stop_token& stop) const {
    const auto step = [&](const Feed& one) { return model.run(one, stop); };
    return rollout() != nullptr ? rollout()->run(step, feed, isFloat) : step(feed);
}

Samples Samples::steps(const Session& floatModel, const Context& context, size_t wanted) const {
    if (rollout() == nullptr) return *this;
    std::vector<Feed> feeds;
    std::unordered_set<const char*> held;
    uint64_t bytes = 0;
    const size_t each = wanted > 0 ? wanted : rollout()->stepsWanted(size());
    // A few samples at a time, so that where memory ends does not depend on the cores.
    constexpr size_t kAtOnce = 16;
    for (size_t first = 0; first < size() && bytes < Context::kWorkingMemory / 2; first += kAtOnce) {
        const Samples some = splitAt(first).second.first(kAtOnce);
        std::vector<std::vector<Feed>> recorded(some.size());
        some.forEachBatch(context.nth(first / kAtOnce, (size() + kAtOnce - 1) / kAtOnce), [&](const Batch& batch,
                                                                                              size_t index, size_t) {
            // A prompt has most of a text's tokens, so only some texts add a later step.
            StepRecorder recorder(each + (each == 1 && rollout()->takesTokens() && index % 4 == 0 ? 1 : 0));
            std::ignore = rollout()->run(
                [&](const Feed& feed) {
                    recorder.add(feed);
                    return floatModel.run(feed, context.stop);
                },
                batch.feed, true);
            recorded[index] = recorder.chosen(!rollout()->takesTokens());
        });
        for (const Feed& feed : recorded | std::views::join) {
            for (const auto& [name, tensor] : feeds.emplace_back(feed))
                bytes += held.insert(tensor.bytes().view.data()).second ? tensor.byteSize() : 0;
        }
    }
    return Samples(std::move(feeds));
}

}  // namespace equant
