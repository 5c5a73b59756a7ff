#pragma once

#include "core/pipeline/document.h"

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

/// Every `count`th sample, starting at `index`.
struct Shard {
    size_t index = 0;
    size_t count = 1;
};

/// What calibrating by `recipe` needs: from a shard of its data, if it names any, merged with its saved statistics.
SavedStatistics collectStatistics(const Document& document, const Recipe& recipe, Shard shard, const Context& context);

/// Adds the files that the recipe names to `total`. Refuses those of another model or of other preprocessing.
/// A file that is given twice counts once, with a warning.
Diagnostics mergeSavedStatistics(SavedStatistics& total, const Recipe& recipe);

void saveStatistics(const SavedStatistics& statistics, const Path& file);

}  // namespace equant
