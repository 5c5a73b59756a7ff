#pragma once

#include "core/base/context.h"
#include "core/train/autodiff/program.h"
#include "core/train/simulation.h"
#include "core/train/trainable_layer.h"
#include "core/train/trainable_range.h"

namespace equant {

/// The part of a batch that one core works on.
struct Chunk {
    Feed feed;
    /// Called once the outputs are there; see losses.h.
    std::function<double(autodiff::Run&)> loss;
};
using ChunkSource = std::function<Chunk(size_t index)>;

/// A graph, or a piece of one, with the quantizers of its plan in it, and everything about them open to training.
/// Results depend on how batches are cut into chunks, but not on the number of cores.
class TrainableModel {
public:
    struct Settings {
        std::function<QuantizerChoice(const Node&)> quantizersOf = [](const Node&) { return QuantizerChoice(); };
        WeightLearning learning = WeightLearning::StraightThrough;
        float movingRate = 0.9F;
        float dropRate = 0;
        NameSet fixedGroups;  ///< whose ranges stay as they are
    };

    /// Throws an error that names the first node that a gradient cannot pass.
    TrainableModel(const Graph& graph, const Plan& plan, const Settings& settings);

    [[nodiscard]] size_t activationQuantizers() const { return m_sites.size(); }
    [[nodiscard]] size_t weightQuantizers() const { return m_layers.size(); }
    /// All of the state that training changes.
    [[nodiscard]] std::vector<Variable*> variables();

    /// Runs a batch forward and backward, moves the variables, and returns the sum of the chunks' losses. If it
    /// throws, the variables are as they were. Only with a `dropSeed` do activations skip their quantizers.
    double trainOn(size_t chunks, const ChunkSource& source, const Optimizer& optimizer, size_t step,
                   std::optional<uint64_t> dropSeed, const Context& context);
    /// The sum of the chunks' losses in the model as it would be converted now.
    double evaluate(size_t chunks, const ChunkSource& source, const Context& context);
    /// For soft rounding; see TrainableLayer.
    void pullToGrid(float rate);
    void harden();

    /// Freezes the weights, biases and ranges into a plan that holds this model's nodes.
    void writeTo(Plan& plan, const Context& context = {});

private:
    struct LayerEntry {
        std::string node;
        TrainableLayer layer;
        size_t weights;  ///< positions among the program's parameters
        std::optional<size_t> bias;
        std::optional<size_t> biasGrid;  ///< the range of its input, if its bias joins an integer sum
    };
    /// A range's position in `m_ranges` is also its position among the program's parameters.
    struct RangeEntry {
        std::string group;
        TrainableRange range;
    };
    struct SiteEntry {
        Simulation::Site site;
        size_t range;
        size_t ordinal;  ///< among the sites of its range
    };

    void addRanges(const Graph& graph, const Plan& plan, const Simulation& simulation,
                   const std::map<std::string, QuantizerKind>& kinds, float movingRate, Names& parameters);
    void addLayer(const Graph& graph, const Node& node, const Plan& plan, const Simulation& simulation,
                  const Settings& settings, Names& parameters);
    void computeValues(const Context& context);
    void descend(const Optimizer& optimizer, size_t step, int threads);
    void computeRange(size_t range);
    void prepareRuns(size_t count);
    double sumGradients(size_t chunks, const ChunkSource& source, uint64_t seed, const Context& context);
    std::vector<Chunk> observeInLockstep(size_t chunks, const ChunkSource& source, const Context& context);

    std::unique_ptr<autodiff::Program> m_program;
    std::vector<LayerEntry> m_layers;
    std::vector<RangeEntry> m_ranges;
    std::vector<SiteEntry> m_sites;
    autodiff::Arrays m_values;
    autodiff::Arrays m_gradients;
    std::vector<autodiff::Arrays> m_chunkGradients;
    std::deque<autodiff::Run> m_runs;
};

}  // namespace equant
