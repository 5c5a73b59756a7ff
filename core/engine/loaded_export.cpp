#include "core/engine/loaded_export.h"

#include "core/base/memory.h"
#include "core/engine/corpus.h"
#include "core/engine/language_texts.h"
#include "core/graph/model_file.h"
#include "core/packing/parts.h"
#include "core/quant/deployment.h"

namespace equant {

LoadedExport::LoadedExport(Document& document, const Graph& lowered, const Context& context, Path file)
    : m_file(std::move(file)) {
    const Deployment deployment(document.target);
    if (document.packsWeights) {
        if (m_file.empty())
            m_file = saveModel(lowered, m_scratch.emplace().path() / "model.onnx", {.externalAbove = 0}).back();
        returnFreedMemory();
    }
    if (!Corpus::of(document, context).holdsFloatModel()) {
        m_inputs = decoderInputsOf(*document.original, document.recipe, *document.description);
    } else if (m_file.empty()) {
        m_whole = deployment.load(lowered, context.backend);
    } else {
        m_whole = sessionToCompare(m_file, lowered, deployment.backend(context.backend), deployment.execution());
    }
}

Accuracy LoadedExport::compareWith(const Reference& reference, const Context& context) const {
    return m_whole ? reference.compare(*m_whole, context) : compareInParts(reference, m_file, *m_inputs, context);
}

std::vector<double> LoadedExport::millisecondsOf(const std::vector<Feed>& steps, Context context) const {
    // A part's first run is slow, so the last step also goes before the others.
    std::vector feeds{steps.back()};
    feeds.insert(feeds.end(), steps.begin(), steps.end());
    context.threads = 1;
    const std::vector<double> ms = runInParts(m_file, std::move(feeds), [](size_t, const Tensor&) {}, context);
    return {ms.begin() + 1, ms.end()};
}

}  // namespace equant
