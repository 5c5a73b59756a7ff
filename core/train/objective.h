#pragma once

#include "core/data/samples/samples.h"
#include "core/train/trainable_model.h"

#include <atomic>

namespace equant {

/// What training minimizes: cross-entropy with labels, and without them the distance from the float model's outputs.
class Objective {
public:
    /// Counts the rows of class scores that pick their label.
    struct Tally {
        std::atomic<size_t> rows = 0;
        std::atomic<size_t> correct = 0;
    };

    /// `examples` tell how large each output is.
    Objective(const Graph& graph, bool usesLabels, const Samples& examples, const Context& context);

    /// The outputs that a loss can read.
    [[nodiscard]] static Names outputsOf(const Graph& graph);
    /// A batch of `samples`, with its mean loss counting `weight` times.
    [[nodiscard]] Chunk chunkFor(const Samples& samples, const Batch& batch, double weight, const Context& context,
                                 Tally* tally = nullptr) const;

private:
    struct Term {
        std::string output;
        std::string tensor;  ///< the output itself, or the input of its Softmax, on which the loss is steadier
        double energy = 0;   ///< the output's mean square
    };

    [[nodiscard]] double labelLoss(autodiff::Run& run, const Samples& samples, const std::vector<size_t>& rows,
                                   double weight, Tally* tally) const;

    std::vector<Term> m_terms;
    std::optional<Session> m_teacher;
};

}  // namespace equant
