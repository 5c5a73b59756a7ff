#pragma once

#include "core/document/document.h"
#include "core/run/decoder_inputs.h"

namespace equant {

/// A document's quantized model, ready to be measured. That of a large language model stays in its file.
class LoadedExport {
public:
    /// `file` is where `lowered` was written, if it was.
    LoadedExport(Document& document, const Graph& lowered, const Context& context, Path file = {});

    /// Null if the model only runs in parts.
    [[nodiscard]] const Session* whole() const { return m_whole ? &*m_whole : nullptr; }
    [[nodiscard]] const Path& file() const { return m_file; }
    [[nodiscard]] Accuracy compareWith(const Reference& reference, const Context& context) const;
    /// Of one that runs in parts, for each step.
    [[nodiscard]] std::vector<double> millisecondsOf(const std::vector<Feed>& steps, Context context) const;

private:
    std::optional<ScratchFolder> m_scratch;
    Path m_file;
    std::optional<Session> m_whole;
    std::optional<DecoderInputs> m_inputs;
};

}  // namespace equant
