#pragma once

#include "core/data/samples/samples.h"
#include "core/document/recipe.h"

namespace equant {

/// Refuses values that are out of range and names that are unknown, naming the key.
void validate(const Recipe& recipe);

enum class Purpose { Quantize, Pack, Transform, Collect, Compare };

/// A warning for each setting that is not at its default and yet has no effect. `samples` are those of the recipe's
/// data; empty if it has none.
Diagnostics idleSettings(const Recipe& recipe, Purpose purpose, const Graph& model, const Samples& samples,
                         const ModelDescription& description = {});

}  // namespace equant
