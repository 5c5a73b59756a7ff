#pragma once

#include "core/base/context.h"
#include "core/runtime/session.h"

namespace equant {

/// The feed, repeated along the open axes of its inputs, the batch's apart. Positions go on counting. Nothing if no
/// such axis is open.
std::optional<Feed> stretched(const Graph& graph, Feed feed);

/// Runs both models on a sample and on its stretched form, and warns if the export fails only on the longer one.
/// `graph` is the float model.
std::optional<Diagnostic> checkLongerInputs(const Graph& graph, const Session& floatModel, const Session& exported,
                                            const Feed& feed, const Context& context);

}  // namespace equant
