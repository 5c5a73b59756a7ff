#pragma once

#include "core/base/json.h"

namespace equant {

/// Every value comes as a text. It also reads a Python dict or list, as Ultralytics writes them into a model.
Json parseYaml(const std::string& text);

}  // namespace equant
