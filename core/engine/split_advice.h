#pragma once

#include "core/document/document.h"

namespace equant {

/// Fills in `splitSuggestions`.
Document suggestSplits(const Document& document, const Context& context = {});

}  // namespace equant
