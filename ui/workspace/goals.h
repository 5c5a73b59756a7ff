#pragma once

#include "core/pipeline/document.h"

#include <QString>

// What several views need to set a goal, and to name what the search for it finds.
namespace equant::ui {

/// What a goal starts at when it is turned on.
inline constexpr Goal kUsualGoal{.minSnr = 20, .maxDrop = 1, .timeLimit = 300};

/// Also drops the edits that answered another goal, since they would overrule the new search.
void setGoal(Recipe& recipe, const Goal& goal);

/// "at least 20.0 dB", and the like; empty without a goal.
QString goalText(const Goal& goal);

/// The tensor's name, or which of the node's constants are meant.
QString quantizerText(const Plan& plan, const std::string& node, const std::string& tensor);

}  // namespace equant::ui
