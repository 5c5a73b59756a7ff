#pragma once

#include "core/graph/graph.h"

#include <nlohmann/json_fwd.hpp>

namespace equant {

/// From a text file with a name on each line, or from JSON or YAML.
Names readClassNames(const Path& file);

/// From a list, a map between numbers and names, or an object that holds one as `names` or `id2label`. Empty for
/// anything else.
Names classNamesIn(const nlohmann::json& json);
/// From a value of a model's metadata: a name on each line, or a list or a map as Python writes them.
Names classNamesInMetadata(const std::string& text);

}  // namespace equant
