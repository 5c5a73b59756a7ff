#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

namespace equant {

/// The nodes that no quantizer should come near, each with the reason to give, if there is one: a signal front end,
/// what decides an output's length, what makes angles or places, and what the source has quantized already.
std::map<std::string, const Message*> sparedNodes(const Graph& graph);

}  // namespace equant
