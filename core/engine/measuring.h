#pragma once

#include "core/document/document.h"

namespace equant {

class LoadedExport;

/// Fills in `evaluation` with one run of the quantized graph over the evaluation samples.
Document measureAccuracy(const Document& document, const Context& context = {});
/// Fills in `layerErrors`.
Document measureLayers(const Document& document, const Context& context = {});
/// The same for one of the evaluation samples alone.
std::vector<LayerError> measureLayersOn(const Document& document, size_t position, const Context& context = {});
/// One tensor for one of the evaluation samples. A value is null where its model does not have that tensor.
struct TensorValues {
    std::string sample;
    size_t samples = 0;
    Tensor exact;
    Tensor quantized;
};
TensorValues valuesOf(const Document& document, const std::string& tensor, size_t position,
                      const Context& context = {});
/// Both models' answers for the samples that changed most; none where the task is not clear.
std::vector<Exhibit> showOutputs(const Document& document, const Context& context = {});
/// Fills in `sensitivities`, for the quantizers as they stand.
Document measureSensitivity(const Document& document, const Context& context = {});

/// The figures of `model`, which runs `lowered`, without their findings.
Evaluation evaluate(Document& document, const Graph& lowered, const LoadedExport& model, const Context& context);

}  // namespace equant
