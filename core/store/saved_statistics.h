#pragma once

#include "core/document/document.h"

// Statistics as a file, so that separate jobs can each collect a part of a large data set.
namespace equant {

struct SavedStatistics {
    std::string model;  ///< the source's hash
    size_t samples = 0;
    std::optional<Preprocessing> preprocessing;  ///< if the samples were images
    Statistics tensors;
    Diagnostics findings;  ///< of collecting or merging them; not stored

    void fields(auto& field) {
        field("model", model)("samples", samples)("preprocessing", preprocessing)("tensors", tensors);
    }
};

/// Adds the files that the recipe names to `total`. Refuses those of another model or of other preprocessing.
/// A file that is given twice counts once, with a warning.
Diagnostics mergeSavedStatistics(SavedStatistics& total, const Recipe& recipe);

void saveStatistics(const SavedStatistics& statistics, const Path& file);

}  // namespace equant
