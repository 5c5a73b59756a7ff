#include "core/analysis/label_check.h"

#include "core/base/text.h"

#include <cmath>
#include <map>

namespace equant {
namespace {

constexpr Message kAtChance{
    "accuracy-at-chance", "The float model gets only %1% of these samples right, which is about what guessing gives.",
    "Check the preprocessing (range, mean, channel order) and that the labels number the classes as the model does."};
constexpr Message kLabelBeyondClasses{"label-beyond-classes", "There is a label %1, but the model has only %2 classes.",
                                      "Number the classes from 0, in the model's order."};
constexpr Message kLabelsFromOne{
    "labels-shifted",
    "The labels seem to count from 1: the float model gets %1% right, but %2% with each label less 1.",
    "Number the classes from 0, in the model's order."};
constexpr Message kExtraFirstClass{"labels-shifted",
                                   "The model seems to have an extra first class, such as a background: it gets %1% "
                                   "right, but %2% with each label plus 1.",
                                   "Number the classes from 0, in the model's order."};
constexpr Message kClassNameCount{
    "class-name-count",
    "The labels name %1 classes, but the model has %2, so their sorted order may not be the model's.",
    "Give class numbers, or a table that names every class."};
static_assert(kAtChance.code == kAtChanceCode);

/// What guessing gives, or always giving one answer, with two standard deviations of luck. As a share.
std::optional<double> luckyShare(const std::vector<int64_t>& labels) {
    std::map<int64_t, size_t> counts;
    size_t most = 0;
    for (const int64_t label : labels) most = std::max(most, ++counts[label]);
    // Among fewer samples, a good model often does no better than luck.
    constexpr size_t kFewestToTell = 8;
    if (counts.size() < 2 || labels.size() < kFewestToTell) return {};
    const auto count = double(labels.size());
    const double chance = double(most) / count;
    return std::min(chance + 2 * std::sqrt(chance * (1 - chance) / count), (1 + chance) / 2);
}

}  // namespace

Diagnostics checkLabels(const Answered& answered) {
    const auto rightWith = [&](int64_t shift) {
        size_t right = 0;
        for (size_t i = 0; i < answered.labels.size(); ++i)
            right += answered.picks[i] == answered.labels[i] + shift ? 1 : 0;
        return double(right) / double(answered.labels.size());
    };
    const auto percent = [](double share) { return formatDecimal(100 * share); };
    Diagnostics findings;
    if (answered.labels.empty()) return findings;
    const double right = rightWith(0);
    if (const auto lucky = luckyShare(answered.labels)) {
        const int64_t shift = rightWith(-1) >= rightWith(1) ? -1 : 1;
        if (rightWith(shift) > std::max(*lucky, 2 * right)) {
            findings.push_back(
                warning(shift < 0 ? kLabelsFromOne : kExtraFirstClass, percent(right), percent(rightWith(shift))));
        } else if (right <= *lucky) {
            findings.push_back(warning(kAtChance, percent(right)));
        }
    }
    if (answered.classes == 0) return findings;
    if (answered.classNames > 0 && answered.classNames != answered.classes) {
        findings.push_back(warning(kClassNameCount, answered.classNames, answered.classes));
    } else if (const int64_t highest = std::ranges::max(answered.labels); size_t(highest) >= answered.classes) {
        findings.push_back(warning(kLabelBeyondClasses, highest, answered.classes));
    }
    return findings;
}

}  // namespace equant
