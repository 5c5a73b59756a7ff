#pragma once

#include "core/base/registry.h"
#include "core/quant/plan.h"

namespace equant {

struct ExportSource {
    const Graph& graph;
    const Plan& plan;
    Path qdq;  ///< the quantized model, in a scratch folder
};

/// A kind of file that a runtime takes. A target names the formats that it has.
struct Format {
    std::string name;
    /// Whether the model holds the quantizers. Otherwise it is a float model, and the side file holds them.
    bool isQuantized = false;
    /// The model to write. Without this, it is the QDQ model itself.
    std::function<Graph(const ExportSource&)> model;
    std::string sideExtension;
    std::function<std::string(const Graph&, const Plan&)> sideText;
    /// The runtime wants a scale also for the tensors that have no quantizer, so `sideText` gets a plan with those.
    bool listsEveryTensor = false;

    /// Another ending than .onnx may be all that tells two models apart, so it stays.
    [[nodiscard]] Path sideFileOf(Path model) const {
        return extensionOf(model) == ".onnx" ? model.replace_extension(sideExtension) : model += sideExtension;
    }
};

Registry<Format>& formats();

/// As loadTarget, but it also refuses a target that names an unknown format.
Target loadExportTarget(const std::string& nameOrFile);

}  // namespace equant
