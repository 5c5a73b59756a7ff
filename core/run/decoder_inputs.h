#pragma once

#include "core/data/description/description.h"
#include "core/data/samples/rollout.h"

namespace equant {

/// What a decoder has to be fed besides its tokens.
class DecoderInputs {
public:
    DecoderInputs(const Graph& model, std::vector<StateLink> links, const ModelDescription& description);

    /// `tokens` has a row for each text, and `past` tokens came before. What `known` lacks is made up: a mask without
    /// padding, and a cache of zeros.
    [[nodiscard]] Feed feedOf(const Tensor& tokens, size_t past = 0, Feed known = {}) const;

    /// Lets the model go on with each row of `prompts`, by the token that `pick` takes from each row of logits.
    using Pick = std::function<int64_t(std::span<const float>)>;
    [[nodiscard]] std::vector<Shape> write(const Session& model, Tensor prompts, size_t count, const Pick& pick,
                                           const Context& context) const;

    [[nodiscard]] const std::string& logits() const { return m_logits; }

private:
    std::vector<ValueInfo> m_inputs;
    std::vector<StateLink> m_links;
    std::string m_logits;
};

inline Tensor rowOfTokens(const Shape& tokens) { return {{1, std::ssize(tokens)}, tokens}; }

}  // namespace equant
