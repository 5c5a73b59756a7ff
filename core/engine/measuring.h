#pragma once

#include "core/document/document.h"

namespace equant {

/// Fills in `evaluation` with one run of the quantized graph over the evaluation samples.
Document measureAccuracy(const Document& document, const Context& context = {});
/// Fills in `layerErrors`.
Document measureLayers(const Document& document, const Context& context = {});
/// Fills in `sensitivities`, for the quantizers as they stand.
Document measureSensitivity(const Document& document, const Context& context = {});

/// The figures of `model`, which runs `lowered`, without their findings.
Evaluation evaluate(Document& document, const Graph& lowered, const Session& model, const Context& context);

}  // namespace equant
