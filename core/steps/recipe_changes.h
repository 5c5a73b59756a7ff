#pragma once

#include "core/steps/step.h"

// Changes to a recipe that bring others along.
namespace equant {

/// Also drops the edits that answered another goal, since they would overrule the new search.
void setGoal(Recipe& recipe, const Goal& goal);
/// Also drops the switches of single steps.
void setPreset(Recipe& recipe, Preset preset);
/// What was chosen for another target gives way to this one's defaults.
void setTarget(Recipe& recipe, const std::string& nameOrFile);
/// The search for a goal runs exactly when there is one, so its switch sets or drops the goal.
void switchStep(Recipe& recipe, const Step& step, bool on);

/// Gives a draft what a run has added to its recipe: the edits, and the choices of the search for speed.
void takeResults(Recipe& draft, const Recipe& ran);

/// Only the settings that decide how the samples are read and judged.
Recipe dataPartOf(const Recipe& recipe);
/// The options that belong to no group, and neither to the data nor to what is chosen first.
Names calibrationOptionsOf(const Recipe& recipe);
/// Where the files that `ran` names have gone, it takes those of the draft.
void followMovedData(Recipe& ran, const Recipe& draft);
/// The recipe that gives one of the points that a run has measured.
Recipe recipeForPoint(const RunRecord& run, const Assignment& assignment);

/// How to run one step alone: as an edit on the model as it stands, or else by running the recipe from the start.
struct LoneStep {
    Recipe recipe;
    std::optional<Edit> edit;
};
/// The step takes its options from `wanted`.
LoneStep loneStep(const Document& document, const Recipe& wanted, const Step& step);

}  // namespace equant
