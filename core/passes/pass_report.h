#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

namespace equant {

/// What a pass did, and what it declined to do.
struct PassReport {
    NameSet changedNodes;
    NameSet changedTensors;         ///< those whose values differ now, so that their statistics are outdated
    std::vector<Diagnostic> notes;  ///< what it skipped and why, and what else the user should know

    void merge(const PassReport& other) {
        changedNodes.insert(other.changedNodes.begin(), other.changedNodes.end());
        changedTensors.insert(other.changedTensors.begin(), other.changedTensors.end());
        notes.insert(notes.end(), other.notes.begin(), other.notes.end());
    }
};

}  // namespace equant
