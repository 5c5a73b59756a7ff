#pragma once

#include "core/base/context.h"
#include "core/graph/layer.h"
#include "core/runtime/session.h"
#include "core/train/autodiff/matrix.h"

#include <mutex>

// Runs a float model that does not fit into memory: one stage after another, each over all samples.
namespace equant {

/// The matrix layers that read one tensor, or a table of tokens, and then all up to the next such input.
struct Stage {
    std::vector<const Node*> layers;  ///< none in the first stage
    Names read;                       ///< what the nodes behind them take from earlier stages
    Names results;                    ///< and what they give to later ones
    NameSet kept;                     ///< all that later stages need

    [[nodiscard]] bool looksUp() const { return !layers.empty() && layers[0]->is("Gather"); }
    [[nodiscard]] const std::string& input() const { return layers.at(0)->input(looksUp() ? 1 : 0); }
};

/// On the way to the graph's first output.
std::vector<Stage> cutIntoStages(const Graph& graph);

/// A stage with its weights in memory. Several threads may use it at once.
class LoadedStage {
public:
    LoadedStage(const Graph& graph, const Stage& stage, Context context);

    /// Of one of its layers, as inputs by outputs. A table's rows count as outputs.
    [[nodiscard]] autodiff::MatrixView weights(size_t layer) const;
    /// What a layer makes of the sample that `front` holds, without its bias.
    [[nodiscard]] std::vector<float> product(size_t layer, const Feed& front) const;
    /// Moves `front` on to the next stage, from these products or else from the exact ones.
    void advance(Feed& front, std::vector<std::vector<float>> products = {}) const;

private:
    const Session& rest(const Feed& front) const;

    const Graph& m_graph;
    const Stage& m_stage;
    Context m_context;
    std::vector<Tensor> m_weights;
    mutable std::mutex m_mutex;
    mutable std::optional<Session> m_rest;
};

/// Calls `take(position, value)` with the first output for each feed.
void runInStages(const Graph& graph, std::vector<Feed> feeds, const std::function<void(size_t, const Tensor&)>& take,
                 const Context& context);

}  // namespace equant
