#pragma once

#include "core/analysis/accuracy.h"
#include "core/data/samples/sample_roles.h"

namespace equant {

struct Score {
    double db = 0;
    std::optional<double> labelLoss;  ///< the mean cross-entropy, where there are labels; far steadier than top-1
    std::vector<double> withoutEach;  ///< `db` again, with one group of the samples left out each time

    /// The standard error of the gain over another variant's score, by the jackknife.
    [[nodiscard]] double errorOfGainOver(const Score& other) const;
};

/// Scores variants of a model against the float model, in dB.
///
/// An output that joins several parts is judged part by part, so that large values cannot hide ruined small ones.
/// Probabilities are also judged before their Softmax or Sigmoid: there every sample counts, not just the few that lie
/// near a decision. Labels are judged by the scores that they are taken from. A variant is given the rows that the
/// float model chose in a TopK or the like, so that a swap of near ties cannot pass for damage.
class Judge {
public:
    Judge(const Graph& floatModel, const HeldOutSamples& samples, const Context& context);

    [[nodiscard]] Score score(const Graph& variant, Execution execution, const Context& context) const;
    /// The plain signal-to-noise ratio of the worst output, or of the scores that stand in for it.
    [[nodiscard]] double worstOutputDb(const Graph& variant, Execution execution, const Context& context) const;

private:
    [[nodiscard]] std::vector<SampleErrors> errorsOf(const Graph& variant, Execution execution,
                                                     const Context& context) const;
    [[nodiscard]] double dbOf(std::span<const SampleErrors> errors, const std::string& tensor) const;

    std::vector<ValueInfo> m_choices;
    Names m_outputs;
    Names m_parts;
    Names m_logits;
    Names m_tensors;
    size_t m_groups;
    std::unique_ptr<Reference> m_reference;
};

}  // namespace equant
