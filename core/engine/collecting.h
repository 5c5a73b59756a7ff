#pragma once

#include "core/store/saved_statistics.h"

namespace equant {

/// Every `count`th sample, starting at `index`.
struct Shard {
    size_t index = 0;
    size_t count = 1;
};

/// What calibrating by `recipe` needs: from a shard of its data, if it names any, merged with its saved statistics.
SavedStatistics collectStatistics(const Document& document, const Recipe& recipe, Shard shard, const Context& context);

}  // namespace equant
