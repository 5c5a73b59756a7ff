#include "core/steps/step.h"

namespace equant {

bool wantsRepairs(const Recipe& recipe) { return recipe.preset != Preset::Fast; }

bool Step::runsIn(const Recipe& recipe) const {
    // Without samples, nothing can be fitted or judged.
    if (recipe.data.empty() && !recipe.hasRanges()) return stage == Stage::Baseline;
    if (const auto answer = insists ? insists(recipe) : std::nullopt) return *answer;
    if (const auto chosen = recipe.steps.find(name); chosen != recipe.steps.end()) return chosen->second;
    return isUsual ? isUsual(recipe) : wantsRepairs(recipe);
}

std::vector<const Step*> stepsOf(const Recipe& recipe) {
    std::vector<const Step*> running;
    for (const Step& step : steps()) {
        if (step.runsIn(recipe)) running.push_back(&step);
    }
    return running;
}

PassReport applyRewrite(const Step& step, const StepWork& work, const Context& context) {
    Graph graph = *work.draft.graph;
    PassReport report = step.rewrite(graph, work, context);
    if (report.changedNodes.empty()) return report;
    work.draft.graph = std::make_shared<const Graph>(std::move(graph));
    for (const std::string& tensor : report.changedTensors) work.draft.statistics.erase(tensor);
    return report;
}

}  // namespace equant
