#include "core/graph/descriptions.h"
#include "core/base/text.h"
#include "core/graph/proto.h"

#include <onnx/defs/schema.h>

namespace equant {

ModelOrigin originOf(const Graph& model) {
    onnx::ModelProto envelope;
    if (!envelope.ParseFromString(model.envelope.bytes)) return {};
    return {std::string(trimmed(envelope.producer_name() + ' ' + envelope.producer_version())), envelope.doc_string()};
}

std::string describeOperator(const Node& node, const Graph& model) {
    const auto version = model.opsets.find(node.domain);
    const onnx::OpSchema* schema = version == model.opsets.end()
                                       ? nullptr
                                       : onnx::OpSchemaRegistry::Schema(node.op, int(version->second), node.domain);
    if (schema == nullptr || schema->doc() == nullptr) return {};
    const std::string_view text = trimmed(schema->doc());
    return joined(splitWords(joined(splitLines(text.substr(0, text.find("\n\n"))), " ")), " ");
}

}  // namespace equant
