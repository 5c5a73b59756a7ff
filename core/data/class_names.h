#pragma once

#include "core/graph/graph.h"

namespace equant {

/// From a text file with a name on each line, or from JSON or YAML: a list, a map between numbers and names, or a file
/// that holds one as `names` or `id2label`.
Names readClassNames(const Path& file);

/// Those that the model's metadata holds, or the config.json or vocab.json beside its file. Empty if there are none.
Names classNamesOf(const Graph& model, const Path& file);

}  // namespace equant
