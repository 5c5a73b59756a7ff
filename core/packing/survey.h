#pragma once

#include "core/graph/tensor_file.h"
#include "core/packing/rounding.h"
#include "core/packing/stages.h"

namespace equant {

struct SurveyOptions {
    std::vector<Precision> forms;  ///< the noisiest first
    PackingRules rules;
    bool compensates = true;
    bool smooths = true;
};

/// All that a survey knows between two stages.
struct SurveyState {
    std::vector<Feed> fitted;  ///< the samples that the rounding is fitted to
    /// One more sample: first as it is, and then once for each stage that is done, with only that one quantized.
    std::vector<Feed> probes;
    size_t stagesDone = 0;
    std::map<std::string, std::string> tables;  ///< their names, by a hash of some of their rows
    PackedLayers layers;

    void fields(auto& field) {
        field("fitted", fitted)("probes", probes)("stagesDone", stagesDone)("tables", tables)("layers", layers);
    }
};

/// Packs each layer in every form, and measures its KL, in one pass over the weights. Every layer is fitted to the
/// float model's tensors, so any choice of forms is ready afterwards.
class Survey {
public:
    Survey(const Graph& graph, SurveyOptions options);

    [[nodiscard]] bool isDone(const SurveyState& state) const { return state.stagesDone == m_stages.size(); }
    /// Does the next stage. `context` stands for the whole survey. Without samples, it rounds to the nearest code.
    void step(SurveyState& state, const Context& context);
    /// Moves a layer's codes out of memory.
    void shelve(PackedLayer& layer);

private:
    void measureDivergences(SurveyState& state, const LoadedStage& loaded, Feed last, const Context& context) const;

    const Graph& m_graph;
    SurveyOptions m_options;
    std::vector<Stage> m_stages;
    TensorFile m_file;
};

}  // namespace equant
