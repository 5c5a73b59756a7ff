#pragma once

#include "core/analysis/accuracy.h"

namespace equant {

struct Score {
    double db = 0;
    std::optional<double> top1;
};

/// Scores variants of a model against the float model, in dB.
///
/// An output that joins several parts is judged part by part, so that large values cannot hide ruined small ones.
/// Probabilities are also judged before their Softmax or Sigmoid: there every sample counts, not just the few that lie
/// near a decision.
class Judge {
public:
    Judge(const Graph& floatModel, Samples samples, const Context& context);

    [[nodiscard]] Score score(const Graph& variant, Execution execution, const Context& context) const;
    /// The worst output's plain signal-to-noise ratio.
    [[nodiscard]] double worstOutputDb(const Graph& variant, Execution execution, const Context& context) const;
    [[nodiscard]] const Samples& samples() const { return m_reference->samples(); }

private:
    Names m_outputs;
    Names m_parts;
    Names m_logits;
    Names m_tensors;
    std::unique_ptr<Reference> m_reference;
};

}  // namespace equant
