#pragma once

#include "core/document/document.h"

namespace equant {

/// Writes a `.equant` file atomically. It holds the graphs and all results, so it opens without any rerun.
void saveProject(const Document& document, const Path& file);

/// A source model that has moved or changed since is noticed, and named in `modelFindings`.
Document loadProject(const Path& file);

}  // namespace equant
