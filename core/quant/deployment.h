#pragma once

#include "core/quant/target.h"
#include "core/runtime/timing.h"

namespace equant {

/// How to run a target's lowered graphs here: `fused` where ONNX Runtime is that target and its kernels are right on
/// this CPU, and otherwise literally.
Execution executionFor(const Target& target, Execution fused = Execution::Fused);

/// Where a target's whole exports run on this computer. Pieces of a model always run in ONNX Runtime.
class Deployment {
public:
    explicit Deployment(const Target& target);
    /// For models that come as files: the target's own backend if it is installed, and else ONNX Runtime.
    static Deployment ofFiles(const Target& target);

    /// Whether the target's own runtime is here. Otherwise figures are simulated, and nothing is timed.
    [[nodiscard]] bool isReal() const { return m_execution == Execution::Fused; }
    [[nodiscard]] bool isOnnxRuntime() const { return isReal() && m_runtime.empty(); }
    /// Empty for ONNX Runtime.
    [[nodiscard]] const std::string& runtime() const { return m_runtime; }
    [[nodiscard]] Execution execution() const { return m_execution; }
    [[nodiscard]] Backend backend(const Backend& usual) const;
    [[nodiscard]] TimingOptions timing(TimingOptions options) const;
    [[nodiscard]] Session load(const Graph& model, const Backend& usual) const;

private:
    Execution m_execution;
    std::string m_runtime;
};

}  // namespace equant
