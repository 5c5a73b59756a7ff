#include "core/steps/recipe_changes.h"

#include "core/base/text.h"
#include "core/speed/options.h"

namespace equant {
namespace {

/// It leaves no switch that the step would overrule.
void makeRun(Recipe& recipe, const Step& step, bool on) {
    recipe.setRuns(step.name, on);
    if (step.insists && step.insists(recipe)) recipe.steps.erase(step.name);
}

Recipe withOptionsOf(const Step& step, const Recipe& wanted, Recipe recipe) {
    if (step.options) recipe.options.set(*step.options, wanted.options.of(*step.options));
    if (step.name != kReachGoalStep) return recipe;
    const Recipe before = recipe;
    setGoal(recipe, wanted.goal);
    // A goal turns the repairs on, but the recipe has to go on describing the model that the search starts from.
    for (const Step& other : steps()) {
        if (&other != &step && other.runsIn(recipe) != other.runsIn(before))
            makeRun(recipe, other, other.runsIn(before));
    }
    return recipe;
}

}  // namespace

void setGoal(Recipe& recipe, const Goal& goal) {
    if (goal.bounds != recipe.goal.bounds) {
        std::erase_if(recipe.edits, [](const Edit& edit) {
            return std::holds_alternative<edits::Adopt>(edit) || edit == edits::RunStep{kReachGoalStep};
        });
    }
    recipe.goal = goal;
}

void setPreset(Recipe& recipe, Preset preset) {
    recipe.preset = preset;
    recipe.steps.clear();
}

void setTarget(Recipe& recipe, const std::string& nameOrFile) {
    const Target target = loadExportTarget(nameOrFile);
    recipe.target = nameOrFile;
    if (recipe.format && !contains(target.formats, *recipe.format)) recipe.format.reset();
    for (const auto& [chosen, rule] :
         {std::pair(&recipe.weights, &target.weights), std::pair(&recipe.activations, &target.activations)}) {
        if (*chosen == Precision::Dynamic && target.runsInOnnxRuntime) continue;
        if (*chosen != Precision::Float && !contains(rule->precisions, *chosen)) *chosen = rule->precisions.at(0);
    }
}

void switchStep(Recipe& recipe, const Step& step, bool on) {
    if (step.name == kOptimizeSpeedStep && (on || recipe.optimize == Aim::Speed))
        recipe.optimize = on ? Aim::Speed : Aim::Accuracy;
    if (step.name != kReachGoalStep) return makeRun(recipe, step, on);
    Goal goal{.timeLimit = recipe.goal.timeLimit};
    if (on) goal.set(metrics().begin()->name, metrics().begin()->usualBound);
    setGoal(recipe, goal);
}

void takeResults(Recipe& draft, const Recipe& ran) {
    draft.edits = ran.edits;
    if (!draft.preprocessing.isSaid()) draft.preprocessing = ran.preprocessing;
    draft.options.edit<SpeedOptions>() = ran.options.get<SpeedOptions>();
}

LoneStep loneStep(const Document& document, const Recipe& wanted, const Step& step) {
    // The search for speed is measured against the repairs' time and meets the goal itself, so it needs the whole run.
    if (step.search && wanted.optimize == Aim::Speed) return {wanted};
    if (!document.plan || step.stage == Step::Stage::Baseline) {
        Recipe recipe = wanted;
        if (step.name != kReachGoalStep) switchStep(recipe, steps().at(kReachGoalStep), false);
        if (recipe.optimize == Aim::Speed) recipe.optimize = Aim::Accuracy;
        for (const Step& other : steps()) makeRun(recipe, other, &other == &step);
        return {recipe};
    }
    Recipe recipe = withOptionsOf(step, wanted, document.recipe);
    // A recipe holds one set of options for a step, so its earlier run has to be repeated with the new ones.
    if (contains(document.triedSteps, step.name) && recipe != document.recipe) return {recipe};
    return {recipe, edits::RunStep{step.name}};
}

}  // namespace equant
