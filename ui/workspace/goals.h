#pragma once

#include "core/document/document.h"

#include <QString>

// What several views need to name a goal, and what the search for it finds.
namespace equant::ui {

/// "at least 20.0 dB", and the like; empty without a goal.
QString goalText(const Goal& goal);

/// The tensor's name, or which of the node's constants are meant.
QString quantizerText(const Plan& plan, const std::string& node, const std::string& tensor);

}  // namespace equant::ui
