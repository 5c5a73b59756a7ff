#pragma once

#include "core/base/json.h"
#include "core/graph/graph.h"

#include <CLI/CLI.hpp>

namespace equant::cli {

/// The flags that Python's keywords stand for: `max_drop=1` is `--max-drop=1`, and `smooth=False` is `--no-smooth`.
Names flagsOfKeywords(const CLI::App& command, const Json& keywords);

}  // namespace equant::cli
