#pragma once

#include "core/base/files.h"

#include <map>
#include <vector>

namespace equant {

/// Files that appear together or not at all. They are written as drafts, in hidden folders beside their places.
class Delivery {
public:
    /// Where to write `file` for now. The drafts of one folder lie side by side, under their own names.
    Path draftOf(const Path& file);
    /// Moves all drafts into their places, and makes the folders that are missing. After a failure, all is as it was.
    void commit();

private:
    std::map<Path, ScratchFolder> m_drafts;  ///< by the folder that they are meant for
};

}  // namespace equant
