#pragma once

#include "core/tasks/box_layout.h"
#include "core/tasks/task.h"

namespace equant {

/// The layout that the options name, or the built-in one that the outputs' shapes and values show, if any does.
std::optional<BoxLayout> boxLayoutOf(const Subject& subject);

}  // namespace equant
