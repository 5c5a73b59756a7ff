#include "ui/workspace/goals.h"

#include "ui/base/text.h"

namespace equant::ui {

QString goalText(const Goal& goal) {
    QStringList parts;
    for (const Metric& metric : metrics()) {
        if (const auto bound = goal.bound(metric.name))
            parts << translated(metric.phrase.problem, {significant(*bound).toStdString()});
    }
    if (goal.maxSize) parts << Text::tr("at most %1").arg(bytesText(uint64_t(*goal.maxSize)));
    if (goal.maxTime) parts << Text::tr("at most %1 of the time").arg(percent(100 * *goal.maxTime, 0));
    return parts.join(", ");
}

QString quantizerText(const Plan& plan, const std::string& node, const std::string& tensor) {
    if (!tensor.empty()) return qs(tensor);
    if (plan.tables.contains(node)) return Text::tr("Embedding table");
    if (std::ranges::count(plan.branches, node, &BranchPlan::node) > 0) return Text::tr("Branches");
    return Text::tr("Weights");
}

}  // namespace equant::ui
