#pragma once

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

/// Beyond this, a second copy of the weights costs more than it saves.
constexpr uint64_t kLargeModelBytes = uint64_t(1) << 30;

/// A graph loaded in ONNX Runtime. A run uses one core, and several threads may run one session at once.
class Session {
public:
    explicit Session(const Graph& graph, Execution execution = Execution::Fused);
    explicit Session(const Path& file, Execution execution = Execution::Fused);

    /// Reads the inputs that it needs from `feed`. A sequence or a map comes back as a tensor of its values, and an
    /// empty Optional not at all. Random operators draw by the feed's kNoiseSeed, unless the session is of a file.
    [[nodiscard]] Feed run(const Feed& feed, const std::stop_token& stop = {}) const;

    [[nodiscard]] const Names& outputNames() const;

private:
    struct State;
    std::shared_ptr<State> m_state;
};

/// The file as it is, except that its random operators are repeatable. `like` is its graph, or one made from it.
Session sessionToCompare(const Path& file, const Graph& like, Execution execution = Execution::Fused);
/// Refuses a graph that ONNX Runtime would take too long to load.
void requireLoadable(const Graph& graph);

/// Writes the model as ONNX Runtime fuses it, in a form that does not depend on this CPU.
void saveFused(const Path& file, const Path& fused);

/// The nodes that ONNX Runtime really executes for a model, after its fusions.
std::vector<Node> fusedNodes(const Path& file);

std::string runtimeVersion();

/// The execution providers of the linked ONNX Runtime, by their short names, such as "CPU" and "CUDA".
Names availableProviders();
/// Makes every later session of this process use a provider. Refuses one that is not there, and lists the others.
void useProvider(const std::string& name);
std::string currentProvider();

/// Whether this CPU has integer dot-product instructions. Without them, uint8 × int8 kernels saturate and int8 is slow.
bool cpuHasDotProduct();

}  // namespace equant
