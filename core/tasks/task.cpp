#include "core/tasks/task.h"

#include "core/base/text.h"

namespace equant {

Names Subject::outputs() const {
    Names names = graph.outputNames();
    std::erase_if(names, [&](const std::string& name) { return !results.contains(name); });
    return names;
}

Scorer Examiner::scorerOf(std::span<const Outcome> outcomes) const {
    return [this, outcomes](size_t side, std::span<const uint32_t> weights) {
        std::vector<double> total;
        for (size_t i = 0; i < outcomes.size(); ++i) {
            const std::vector<double>& sums = outcomes[i].sums[side];
            total.resize(std::max(total.size(), sums.size()));
            for (size_t k = 0; weights[i] > 0 && k < sums.size(); ++k) total[k] += weights[i] * sums[k];
        }
        return total.empty() ? std::vector<double>(measures.size(), NAN) : figuresFrom(total);
    };
}

std::vector<double> Examiner::figuresFrom(std::span<const double> sums) const {
    std::vector<double> means;
    for (const double sum : sums.first(sums.size() - 1)) means.push_back(sum / sums.back());
    return means;
}

bool nameMentions(const std::string& name, std::initializer_list<std::string_view> words) {
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

}  // namespace equant
