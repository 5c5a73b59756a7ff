#pragma once

#include "core/data/samples/feeding.h"
#include "core/runtime/session.h"

namespace equant {

constexpr const char* kTokenIds = "input_ids";
/// The result that holds what a model with an encoder has written by itself.
constexpr const char* kWrittenTokens = "equant/tokens";

/// An output that is the next run's input.
struct StateLink {
    std::string output;
    ValueInfo input;
};

/// Those that the options name, or else those with conventional names.
std::vector<StateLink> stateLinksOf(const Graph& model, const SequenceOptions& options);

/// Zeros. An open axis has the size 1, except that a cache starts out without positions.
Tensor initialState(const ValueInfo& input, bool isCache);

/// Runs a model over a whole text or recording, step by step, and feeds it its own state.
class Rollout {
public:
    using Stepper = std::function<Feed(const Feed&)>;

    explicit Rollout(std::vector<StateLink> links) : m_links(std::move(links)) {}
    virtual ~Rollout() = default;

    /// The outputs of all steps, joined, and without the state. The float model has to run on a sample first.
    [[nodiscard]] virtual Feed run(const Stepper& step, const Feed& sample, bool isFloat) const = 0;
    /// Whether the first step takes a prompt, and each later one a token.
    [[nodiscard]] virtual bool takesTokens() const { return false; }
    /// How many of one sample's steps are worth calibrating on, if there are this many samples.
    [[nodiscard]] virtual size_t stepsWanted(size_t samples) const = 0;
    [[nodiscard]] virtual bool carries(const std::string& output) const {
        return std::ranges::count(m_links, output, &StateLink::output) > 0;
    }

protected:
    std::vector<StateLink> m_links;
};

/// Whether the model is a decoder that an encoder feeds.
bool followsEncoder(const Graph& model);
/// Where a sample holds what the encoder gave: the float one, and the one that goes with the quantized decoder.
constexpr const char* kEncoded = "encoder_hidden_states";
constexpr const char* kOtherwiseEncoded = "equant/encoded";

}  // namespace equant
