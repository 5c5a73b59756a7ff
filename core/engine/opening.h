#pragma once

#include "core/document/document.h"

namespace equant {

/// The defaults, with the preprocessing that the model's files state. A recipe file and flags are patches over it.
Recipe usualRecipeFor(const ModelDescription& description);
Recipe usualRecipeFor(const Path& fileOrFolder);

/// A folder stands for its main model.
/// Imports and normalizes a model, and finds its pairs. A model that cannot be quantized still opens, with a finding.
Document openModel(const Path& file, const Context& context = {});

/// A draft of the original model for a recipe to work on. It fails on anything that can be known before the samples
/// are read.
Document startingPoint(const Document& document, const Recipe& recipe);

}  // namespace equant
