#pragma once

#include "core/base/files.h"

#include <vector>

namespace equant {

/// Paths below a folder, relative to it.
struct FolderContent {
    std::vector<Path> entries;     ///< files, folders, and links that lead nowhere
    std::vector<Path> unreadable;  ///< folders whose own entries are missing above
};

/// Follows links, but no circle, and passes over what is hidden.
FolderContent contentOf(const Path& folder);

bool isFolder(const Path& path);
bool isFile(const Path& path);
/// Whether `path` is the folder or lies below it, by their spelling alone.
bool liesInside(const Path& path, const Path& folder);

}  // namespace equant
