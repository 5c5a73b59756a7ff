#include "core/export/format.h"
#include "core/graph/model_file.h"
#include "core/runtime/onnx_runtime.h"

namespace equant {
namespace {

Graph fusedModel(const ExportSource& source) {
    const Path file = source.qdq.parent_path() / ".fused.onnx";
    saveFused(source.qdq, file);
    Graph fused = loadModel(file).graph;
    std::erase_if(fused.opsets, [&](const auto& opset) {
        return !opset.first.empty() && std::ranges::count(fused.nodes, opset.first, &Node::domain) == 0;
    });
    return fused;
}

}  // namespace

Format qOperatorFormat() { return {.name = "qoperator", .isQuantized = true, .model = fusedModel}; }

}  // namespace equant
