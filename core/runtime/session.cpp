#include "core/runtime/session.h"

#include "core/graph/model_file.h"
#include "core/runtime/noise.h"
#include "core/runtime/runtime.h"
#include "core/runtime/tapped_session.h"

namespace equant {
namespace {

constexpr Message kNestedTooDeep{"nested-too-deep",
                                 "Its If, Loop or Scan bodies are nested %1 deep, above the limit of %2. Each level "
                                 "doubles the time that ONNX Runtime takes to load the model.",
                                 "Export the model with its conditions fixed or combined."};

constexpr size_t kDeepestBodies = 12;

size_t nestingOf(const Node& node) {
    size_t depth = 0;
    for (const auto& body : node.bodies()) {
        depth = std::max<size_t>(depth, 1);
        for (const Node& inner : body->nodes) depth = std::max(depth, 1 + nestingOf(inner));
    }
    return depth;
}

/// Literal runs define what a graph means, so they stay on the default backend.
Backend backendFor(Execution execution, const Backend& wanted, bool holdsOurOperators) {
    const bool isOtherRuntime = wanted.runtime != Backend().runtime;
    return execution == Execution::Literal || (isOtherRuntime && holdsOurOperators) ? Backend() : wanted;
}

bool worksOnOwnThread(const Backend& backend) {
    return backend.runtime == Backend().runtime && backend.provider == Backend().provider && backend.timingThreads <= 1;
}

}  // namespace

Session::Session(const Graph& graph, Execution execution, const Backend& backend) {
    const Backend used = backendFor(execution, backend, graph.opsets.contains(kTapDomain) || drawsNoise(graph));
    m_executable = runtimes().at(used.runtime).loadGraph(graph, execution, used);
    m_usesOwnThread = worksOnOwnThread(used);
}

Session::Session(const Path& file, Execution execution, const Backend& backend) {
    const Backend used = backendFor(execution, backend, false);
    m_executable = runtimes().at(used.runtime).loadFile(file, execution, used);
    m_usesOwnThread = worksOnOwnThread(used);
}

Feed Session::run(const Feed& feed, const std::stop_token& stop) const { return m_executable->run(feed, stop); }

const Names& Session::outputNames() const { return m_executable->outputNames(); }

Session sessionThroughFile(const Graph& graph, const Backend& backend) {
    const ScratchFolder scratch;
    return Session(saveModel(graph, scratch.path() / "model.onnx", {.externalAbove = 0}).back(), Execution::Fused,
                   backend);
}

Session sessionToCompare(const Path& file, const Graph& like, const Backend& backend, Execution execution) {
    if (isSafetensors(file)) return sessionThroughFile(like, backend);
    return drawsNoise(like) ? Session(loadModel(file).graph, execution, backend) : Session(file, execution, backend);
}

void requireLoadable(const Graph& graph) {
    for (const Node& node : graph.nodes) {
        if (const size_t depth = nestingOf(node); depth > kDeepestBodies)
            throw Error(failure(kNestedTooDeep, depth, kDeepestBodies).in(graph.file).at(node.name));
    }
}

}  // namespace equant
