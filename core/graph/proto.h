#pragma once

#include "core/graph/model_file.h"

#include <onnx/onnx_pb.h>

#include <functional>

// Conversion between our graph and ONNX's messages. Only the few files that need the ONNX library include this.
namespace equant {

class ProtoReader {
public:
    /// External data is looked for in `folder`.
    explicit ProtoReader(Path folder = {}, ExternalData external = ExternalData::Mapped)
        : m_folder(std::move(folder)), m_external(external) {}

    /// These take the weights out of the message, so that a large model is never in memory twice.
    Graph readModel(onnx::ModelProto& model);
    Tensor readTensor(onnx::TensorProto& proto);
    static ValueInfo readValue(const onnx::ValueInfoProto& proto);

    [[nodiscard]] const std::map<Path, Bytes>& externalFiles() const { return m_files; }

private:
    Graph readGraph(onnx::GraphProto& proto, bool hasDefaults = false);
    Tensor readSparse(onnx::SparseTensorProto& proto);
    Node readNode(onnx::NodeProto& proto);
    Attribute readAttribute(onnx::AttributeProto& proto);
    Bytes readExternal(const onnx::TensorProto& proto, size_t needed);

    Path m_folder;
    ExternalData m_external;
    std::map<Path, Bytes> m_files;
};

/// Replaces each call of a local function by the function's nodes.
void inlineFunctions(onnx::ModelProto& model);

/// Given the chance to put a top-level constant's data somewhere else. Returns false to have it written inline.
using ConstantSink = std::function<bool(const Tensor& value, onnx::TensorProto& proto)>;

onnx::ModelProto toProto(const Graph& graph, const ConstantSink& sink = {});

}  // namespace equant
