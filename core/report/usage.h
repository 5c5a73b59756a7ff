#pragma once

#include "core/document/document.h"

namespace equant {

/// How to load the latest export in its runtime: the target's usage line, filled in. %1 is the model and %2 the side
/// file. Of the inputs, %3 gives the shapes, %4 the names, %5 the shapes with types as pnnx takes them, and %6 the
/// sizes of the open axes by name.
std::string usageOf(const Document& document);

}  // namespace equant
