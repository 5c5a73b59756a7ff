#include "core/steps/recipe_changes.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/planner/options.h"

namespace equant {
namespace {

/// It leaves no switch that the step would overrule.
void makeRun(Recipe& recipe, const Step& step, bool on) {
    recipe.setRuns(step.name, on);
    if (step.insists && step.insists(recipe)) recipe.steps.erase(step.name);
}

void stopPlanning(Recipe& recipe) {
    setGoal(recipe, {.timeLimit = recipe.goal.timeLimit});
    recipe.optimize.reset();
    if (recipe.plans()) recipe.activations = Precision::Int8;
}

}  // namespace

void setGoal(Recipe& recipe, const Goal& goal) {
    if (goal.bounds != recipe.goal.bounds || goal.maxSize != recipe.goal.maxSize ||
        goal.maxTime != recipe.goal.maxTime) {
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
        if (*chosen && *chosen != Precision::Float && !contains(rule->precisions, **chosen))
            *chosen = rule->precisions.at(0);
    }
}

void switchStep(Recipe& recipe, const Step& step, bool on) {
    if (step.stage != Step::Stage::Planning) return makeRun(recipe, step, on);
    if (!on) return stopPlanning(recipe);
    if (recipe.activations == Precision::Int8) recipe.activations.reset();
    if (!recipe.plans()) recipe.optimize = Aim::Speed;
}

void takeResults(Recipe& draft, const Recipe& ran) {
    draft.edits = ran.edits;
    if (!draft.preprocessing.isSaid()) draft.preprocessing = ran.preprocessing;
    draft.options.edit<PlannerChoices>() = ran.options.get<PlannerChoices>();
}

Recipe dataPartOf(const Recipe& recipe) {
    return {.task = recipe.task,
            .data = recipe.data,
            .evaluationData = recipe.evaluationData,
            .preprocessing = recipe.preprocessing,
            .sequence = recipe.sequence};
}

Names calibrationOptionsOf(const Recipe& recipe) {
    Names keys;
    for (const Option& option : optionsOf(recipe)) {
        if (option.key == option.group() && !contains(kJudgingKeys, option.key) &&
            !contains(SequenceOptions::kKeys, option.key) &&
            !isOneOf(option.key, {"target", "preset", "optimize", "weights", "activations", "granularity"}))
            keys.push_back(option.key);
    }
    return keys;
}

void followMovedData(Recipe& ran, const Recipe& draft) {
    const auto isGone = [](Recipe part) {
        bool gone = false;
        changePaths(part, [&](const Path& path) {
            gone |= !isFile(path) && !isFolder(path);
            return path;
        });
        return gone;
    };
    for (const auto data : {&Recipe::data, &Recipe::evaluationData}) {
        if (isGone({.data = ran.*data}) && !(draft.*data).empty()) ran.*data = draft.*data;
    }
    if (isGone({.task = ran.task})) ran.task = draft.task;
    if (isGone({.sequence = ran.sequence})) ran.sequence = draft.sequence;
}

Recipe recipeForPoint(const RunRecord& run, const Assignment& assignment) {
    Recipe recipe = run.recipe;
    recipe.edits = {edits::Adopt{assignment.widenings, assignment.dropsRepairs}};
    return recipe;
}

LoneStep loneStep(const Document& document, const Recipe& wanted, const Step& step) {
    // The repairs are fitted to what the planner chooses, so it needs the whole run.
    if (step.stage == Step::Stage::Planning) return {wanted};
    if (!document.plan || step.stage == Step::Stage::Baseline) {
        Recipe recipe = wanted;
        stopPlanning(recipe);
        for (const Step& other : steps()) makeRun(recipe, other, &other == &step);
        return {recipe};
    }
    Recipe recipe = document.recipe;
    if (step.options) recipe.options.set(*step.options, wanted.options.of(*step.options));
    // A recipe holds one set of options for a step, so its earlier run has to be repeated with the new ones.
    if (contains(document.triedSteps, step.name) && recipe != document.recipe) return {recipe};
    return {recipe, edits::RunStep{step.name}};
}

}  // namespace equant
