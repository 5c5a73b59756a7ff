#pragma once

#include "core/graph/graph.h"

namespace equant {

/// What a model file says of itself.
struct ModelOrigin {
    std::string producer;  ///< with its version
    std::string description;
};
ModelOrigin originOf(const Graph& model);

/// The first paragraph on the operator in ONNX's schemas, in English; empty if they do not have it.
std::string describeOperator(const Node& node, const Graph& model);

}  // namespace equant
