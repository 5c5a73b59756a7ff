#pragma once

#include "core/tasks/exhibit.h"

namespace equant::html {

/// One sample's panes side by side, with the pictures inside the markup. `translate` gets each pane's title.
std::string exhibit(const Exhibit& shown, const std::function<std::string(std::string_view)>& translate);

}  // namespace equant::html
