#pragma once

#include "core/search/sensitivity.h"

namespace equant {

/// Predicts what widenings gain and cost, without running the model. The quantizers' noises are taken to add up, and
/// each further bit to quarter one.
class Forecast {
public:
    using Widenings = std::vector<Widening>;

    /// `work` is that of workByNode. With `bySize`, only the stored weights cost, and 4-bit ones are widened first.
    Forecast(const Graph& graph, const Plan& plan, const Target& target, std::vector<Effect> effects,
             const std::map<std::string, double>& work, bool bySize = false);

    /// Ever wider variants, each of which adds the widening with the most gain for its cost. The first widens nothing.
    /// At most half of the layers go to float.
    [[nodiscard]] std::vector<Widenings> ladder(const Context& context = {}) const;

    [[nodiscard]] double snrDb(const Widenings& widenings) const { return snrDbOf(stateOf(widenings)); }
    /// No runtime multiplies 16-bit weights with narrower activations.
    [[nodiscard]] bool isRunnable(const Widenings& widenings) const;
    /// Fills in the cost and the counts of layers.
    [[nodiscard]] TradeOff priced(Widenings widenings) const;

private:
    /// A node that computes with quantized operands. Its kernel is as wide as the widest of them, so widening a second
    /// operand of a kernel that is wide already costs no more time.
    struct Kernel {
        std::string name;
        double work = 0;
        double parameters = 0;
        bool isLayer = false;
        bool isBranch = false;  ///< it has had a search of its own
        std::optional<size_t> weights;
        std::vector<size_t> inputs;  ///< like `weights` and `outputs`, positions in m_effects
        std::vector<size_t> outputs;
    };
    struct State {
        std::vector<int> bits;      ///< for each effect
        std::vector<bool> inFloat;  ///< for each kernel
    };

    void addKernel(const Graph& graph, const Plan& plan, const Node& node, double work);
    void guessUnmeasured();
    [[nodiscard]] std::optional<size_t> find(const std::string& node, const std::string& tensor) const;
    void apply(State& state, const Widening& widening) const;
    [[nodiscard]] State stateOf(const Widenings& widenings) const;
    [[nodiscard]] std::vector<Widenings> movesFrom(const State& state) const;
    [[nodiscard]] int widthOf(const State& state, size_t kernel) const;
    [[nodiscard]] double costOf(const State& state) const;
    [[nodiscard]] double snrDbOf(const State& state) const;
    [[nodiscard]] size_t floatLayers(const State& state) const;

    const Target& m_target;
    bool m_bySize;
    std::vector<Effect> m_effects;
    std::map<std::pair<std::string, std::string>, size_t> m_positions;
    std::vector<Kernel> m_kernels;
    State m_narrow;
};

}  // namespace equant
