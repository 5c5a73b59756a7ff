#include "core/pipeline/document.h"

#include "core/analysis/summary.h"
#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/passes/channel_groups.h"
#include "core/passes/normalize.h"
#include "core/pipeline/pipeline.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kReadingModel{"reading-model", "Reading the model"};
constexpr Message kNormalizing{"normalizing", "Normalizing the graph"};
constexpr Message kNanWeight{"nan-weight", "Its weight '%1' holds NaN.",
                             "Export the model from a checkpoint in which training had not diverged."};
constexpr Message kInputsFixed{
    "inputs-fixed", "The model lists weights as inputs too. These %1 are constants now, and cannot be fed: %2."};

constexpr std::array kOrigins{
    Message{"on-evaluation-data", "%1 evaluation samples, which nothing was fitted to"},
    Message{"on-unused-samples", "%1 samples that calibration left unused"},
    Message{"on-calibration-samples", "the %1 calibration samples themselves"},
    Message{"on-partly-calibration-samples", "%1 samples, some of which are calibration samples too"},
};

/// NaN spreads to the outputs, where no figure could measure it. A lone one may be a value to compare with or fill in.
void requireNoNan(const Graph& graph) {
    for (const Node& node : graph.nodes) {
        for (const std::string& name : node.inputs) {
            const Tensor* value = graph.constant(name);
            if (value == nullptr || value->type() != DataType::Float || value->size() < 2) continue;
            if (std::ranges::any_of(value->floats(), [](float element) { return std::isnan(element); }))
                throw Error(failure(kNanWeight, name).in(graph.file).at(node.name));
        }
    }
}

std::string hashOf(const std::vector<Path>& files) {
    constexpr uint64_t kPiece = 1 << 22;
    uint64_t hash = 0;
    for (const Path& path : files) {
        const File file = File::open(path);
        for (uint64_t at = 0; at < file.size(); at += kPiece)
            hash = hashBytes(file.read(at, std::min(kPiece, file.size() - at)), hash);
    }
    return fmt::format("xxh3:{:016x}", hash);
}

}  // namespace

const Message& describe(SampleOrigin origin) { return kOrigins.at(size_t(origin)); }

bool ModelSource::isIntact() const {
    try {
        return totalSize(files) == bytes && hashOf(files) == hash;
    } catch (const Error&) {
        return false;
    }
}

std::vector<Diagnostic> Document::findings() const {
    std::vector<Diagnostic> all;
    const auto add = [&](const std::vector<Diagnostic>& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (evaluation) add(evaluation->findings);
    add(runFindings);
    add(modelFindings);
    if (plan) {
        add(plan->leftInFloat);
        add(plan->notes);
    }
    std::ranges::stable_sort(all, std::greater(), &Diagnostic::severity);
    return all;
}

std::optional<bool> Document::goalMet() const {
    if (!recipe.goal.isSet() || !evaluation) return {};
    return recipe.goal.isMetBy(evaluation->accuracy.worstSnrDb(), evaluation->accuracy.drop());
}

Document openModel(const Path& file, const Context& context) {
    context.part(0, 0.4, kReadingModel).check();
    LoadedModel loaded = loadModel(file, ExternalData::Copied);
    Document document;
    for (Path& path : loaded.files) path = std::filesystem::absolute(path).lexically_normal();
    const ModelSummary summary = summarize(loaded.graph);
    document.source = {loaded.files[0],      loaded.files,  totalSize(loaded.files),
                       hashOf(loaded.files), summary.opset, summary.nodes};
    document.modelFindings = summary.findings;
    if (!loaded.fixedInputs.empty())
        document.modelFindings.push_back(note(kInputsFixed, loaded.fixedInputs.size(), joinedFew(loaded.fixedInputs)));
    if (document.modelFindings.empty() || document.modelFindings[0].severity != Severity::Error) {
        context.part(0.4, 1, kNormalizing).check();
        try {
            Graph normalized = loaded.graph;
            blaming(file, [&] { normalize(normalized); });
            requireNoNan(normalized);
            for (const ChannelGroup& group : findChannelGroups(normalized)) document.pairs.push_back(group.info);
            loaded.graph = std::move(normalized);
        } catch (const Error& error) {
            document.modelFindings.insert(document.modelFindings.begin(), error.diagnostic());
        }
    }
    document.graph = document.original = std::make_shared<const Graph>(std::move(loaded.graph));
    document.target = loadTarget(document.recipe.target);
    return document;
}

void requireQuantizable(const Document& document) {
    for (const Diagnostic& finding : document.modelFindings) {
        if (finding.severity == Severity::Error) throw Error(finding);
    }
}

}  // namespace equant
