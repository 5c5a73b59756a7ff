#include "ui/workspace/goals.h"

#include "ui/base/text.h"

namespace equant::ui {

void setGoal(Recipe& recipe, const Goal& goal) {
    if (goal.minSnr != recipe.goal.minSnr || goal.maxDrop != recipe.goal.maxDrop) {
        std::erase_if(recipe.edits,
                      [](const Edit& edit) { return edit.kind == EditKind::Adopt || edit.step == Step::ReachGoal; });
    }
    recipe.goal = goal;
}

QString goalText(const Goal& goal) {
    QStringList parts;
    if (goal.minSnr) parts << Text::tr("at least %1 dB").arg(significant(*goal.minSnr));
    if (goal.maxDrop) parts << Text::tr("a top-1 drop of at most %1").arg(significant(*goal.maxDrop));
    return parts.join(", ");
}

QString quantizerText(const Plan& plan, const std::string& node, const std::string& tensor) {
    if (!tensor.empty()) return qs(tensor);
    if (plan.tables.contains(node)) return Text::tr("Embedding table");
    if (std::ranges::count(plan.branches, node, &BranchPlan::node) > 0) return Text::tr("Branches");
    return Text::tr("Weights");
}

}  // namespace equant::ui
