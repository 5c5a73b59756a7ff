#pragma once

#include "core/base/context.h"
#include "core/graph/graph.h"

#include <stop_token>

namespace equant {

/// Tensors by name: a model's inputs, or its results.
using Feed = std::map<std::string, Tensor>;

enum class Execution {
    Fused,    ///< with every optimization, as a deployed model runs
    Tapped,   ///< fused, but in the model's own memory layout, which loads sooner
    Literal,  ///< each node as it is written
};

class Executable;

/// A graph loaded in a backend. A run uses one core, and several threads may run one session at once.
class Session {
public:
    explicit Session(const Graph& graph, Execution execution = Execution::Fused, const Backend& backend = {});
    explicit Session(const Path& file, Execution execution = Execution::Fused, const Backend& backend = {});

    /// Reads the inputs that it needs from `feed`. A sequence or a map comes back as a tensor of its values, and an
    /// empty Optional not at all. Random operators draw by the feed's kNoiseSeed, unless the session is of a file.
    [[nodiscard]] Feed run(const Feed& feed, const std::stop_token& stop = {}) const;

    [[nodiscard]] const Names& outputNames() const;
    /// Whether all of a run's work is done by the thread that asks for it.
    [[nodiscard]] bool usesOwnThread() const { return m_usesOwnThread; }

private:
    std::shared_ptr<const Executable> m_executable;
    bool m_usesOwnThread = false;
};

/// Loads the graph from a scratch file, so that its weights are never in memory twice.
Session sessionThroughFile(const Graph& graph, const Backend& backend);
/// The file as it is, except that its random operators are repeatable. `like` is its graph, or one made from it.
Session sessionToCompare(const Path& file, const Graph& like, const Backend& backend,
                         Execution execution = Execution::Fused);
/// Refuses a graph that ONNX Runtime would take too long to load.
void requireLoadable(const Graph& graph);

}  // namespace equant
