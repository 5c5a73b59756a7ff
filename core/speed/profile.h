#pragma once

#include "core/runtime/timing.h"

namespace equant {

/// The time of one of a model's nodes, with whatever the runtime fused into it.
struct LayerTime {
    std::string node;
    std::string op;  ///< of the kernel that ran
    double ms = 0;
    /// It only changes the type or the layout of a tensor, which `node` writes or, for an input, reads.
    bool isConversion = false;
    double elements = 0;

    void fields(auto& field) { field("node", node)("op", op)("ms", ms)("conversion", isConversion); }
};

/// Profiles `model` in the context's backend. Times go under the nodes of `named`, which is the model itself or the
/// one that it was lowered from.
std::vector<LayerTime> profileLayers(const Graph& model, const Graph& named, const Feed& feed,
                                     const TimingOptions& timing, double seconds, const Context& context);

/// One node before and after quantization.
struct TimeComparison {
    std::string node;
    double floatMs = 0;  ///< both with the node's conversions
    double quantizedMs = 0;
    double conversionMs = 0;  ///< the part of `quantizedMs` that they take
    std::string kernel;       ///< in the quantized model

    void fields(auto& field) {
        field("node", node)("floatMs", floatMs)("quantizedMs", quantizedMs)("conversionMs", conversionMs)("kernel",
                                                                                                          kernel);
    }
};

std::vector<TimeComparison> sideBySide(const std::vector<LayerTime>& inFloat, const std::vector<LayerTime>& quantized);

}  // namespace equant
