#pragma once

#include "core/analysis/accuracy.h"

namespace equant {

/// Median times of single runs on one core, taken in turn.
struct Latency {
    double floatMs = 0;
    double quantizedMs = 0;

    void fields(auto& field) { field("floatMs", floatMs)("quantizedMs", quantizedMs); }
};

Latency measureLatency(const Session& floatModel, const Session& quantized, const Feed& feed, const Context& context);

struct KernelCount {
    size_t integer = 0;  ///< weighted layers that ONNX Runtime runs as integer kernels
    Names inFloat;       ///< and those that it does not

    void fields(auto& field) { field("integer", integer)("inFloat", inFloat); }
};

KernelCount countKernels(const Path& file);

/// Runs a QDQ graph fused and literally. If they differ by more than rounding explains, names the first layer that
/// does.
std::optional<Diagnostic> compareWithLiteralRun(const Graph& quantized, const Session& fused, const Feed& feed,
                                                const Context& context);

}  // namespace equant
