#pragma once

#include "core/graph/graph.h"

namespace equant {

/// Writes QOperator nodes and the integer products of dynamic models as float operators between quantizers. Returns
/// the layers that take their input's range at run time.
NameSet spellOutIntegerOperators(Graph& graph);

}  // namespace equant
