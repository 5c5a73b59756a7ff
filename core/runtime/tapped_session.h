#pragma once

#include "core/runtime/session.h"

#include <functional>

struct OrtCustomOpDomain;

namespace equant {

/// Shows inner tensors to a visitor while the graph runs. Each is still in the CPU's cache then, and its memory is
/// reused at once, where an output would be held until the run ends.
class TappedSession {
public:
    /// `tap` is a position in `taps`. The tensor's memory is valid only during the call.
    using Visitor = std::function<void(size_t tap, const Tensor& tensor)>;

    /// Only the float32 ones among `taps` are visited, and a repeated one at its last position.
    TappedSession(const Graph& graph, const Names& taps, const Names& outputs, const Backend& backend,
                  Execution execution = Execution::Fused);

    [[nodiscard]] Feed run(Feed feed, const Visitor& visit, const std::stop_token& stop) const;

private:
    std::string m_visitorInput;
    NameSet m_outputs;
    Session m_session;
};

constexpr const char* kTapDomain = "equant.tap";
/// The operator behind it, for Session to register.
OrtCustomOpDomain* tapOperators();

}  // namespace equant
