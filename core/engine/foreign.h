#pragma once

#include "core/document/document.h"

// Models that another tool, or an earlier run, has quantized.
namespace equant {

/// Makes the document show `quantized`, with its quantizers folded. It keeps its source, so that a run starts from
/// that.
Document showingForeign(Document document, const Path& quantized, const Context& context = {});
/// Measures the document's foreign model against its source, on the recipe's data: the outputs, each layer's error and
/// time, and what has gone wrong in the worst layers.
Document compareWithSource(Document document, const Recipe& recipe, const Context& context = {});

}  // namespace equant
