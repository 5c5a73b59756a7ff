#pragma once

#include "core/graph/graph.h"
#include "core/quant/target.h"

namespace equant {

/// The type that carries an activation's codes.
DataType activationStorage(const Quantizer& quantizer);

/// Appends quantizers, codes and the nodes that read them to a graph. A string that it returns names the new tensor.
class CodeWriter {
public:
    CodeWriter(Graph& result, NameSource& names, const Target& target)
        : m_result(result), m_names(names), m_target(target) {}

    std::string add(const std::string& op, const std::string& name, Names inputs, std::string output = {},
                    std::map<std::string, Attribute> attributes = {});
    /// Stores a constant, or finds its twin: tied weights stay tied, and a shared scale is stored once.
    std::string store(const std::string& name, const Tensor& value);
    /// Returns the inputs for a DequantizeLinear.
    Names quantize(const std::string& input, const std::string& name, const Quantizer& quantizer);
    std::string dequantize(const Names& inputs, const std::string& name, const std::string& output = {});
    /// Behind a DequantizeLinear.
    std::string storeCodes(const std::string& name, const Tensor& codes, const Quantizer& quantizer);
    /// Behind a Cast and a Mul, which ONNX Runtime folds as it loads the model.
    std::string storeExpandable(const std::string& name, const Tensor& values, const Quantizer& quantizer,
                                bool castsTwice);
    /// In place of a matrix layer, with `codes` as inputs by outputs. ONNX Runtime fuses these nodes into one kernel.
    void addDynamicLayer(const Node& source, const std::string& input, const Tensor& codes, const Quantizer& weights);

private:
    Names storeParameters(const std::string& name, const Quantizer& quantizer, const Shape& shape, DataType storage);
    std::string storeInNibbles(const std::string& name, const Tensor& codes, int32_t offset);

    Graph& m_result;
    NameSource& m_names;
    const Target& m_target;
    std::map<std::string, Names> m_ranged;  ///< the codes, the scale and the zero point that are taken at run time
    std::unordered_map<uint64_t, Names> m_stored;
};

}  // namespace equant
