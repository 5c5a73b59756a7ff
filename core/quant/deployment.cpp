#include "core/quant/deployment.h"

#include "core/platform/cpu.h"
#include "core/runtime/runtime.h"

namespace equant {

Execution executionFor(const Target& target, Execution fused) {
    return target.runsInOnnxRuntime && !(target.needsDotProduct && cpuSaturatesProducts()) ? fused : Execution::Literal;
}

Deployment::Deployment(const Target& target) : m_execution(executionFor(target)) {
    if (target.runtime.empty() || !runtimes().at(target.runtime).isInstalled()) return;
    m_execution = Execution::Fused;
    m_runtime = target.runtime;
}

Deployment Deployment::ofFiles(const Target& target) {
    Deployment deployment(target);
    deployment.m_execution = Execution::Fused;
    return deployment;
}

Backend Deployment::backend(const Backend& usual) const {
    return m_runtime.empty() ? usual : Backend{.runtime = m_runtime, .timingThreads = usual.timingThreads};
}

TimingOptions Deployment::timing(TimingOptions options) const {
    options.runtime = m_runtime;
    return options;
}

Session Deployment::load(const Graph& model, const Backend& usual) const {
    return Session(model, m_execution, backend(usual));
}

}  // namespace equant
