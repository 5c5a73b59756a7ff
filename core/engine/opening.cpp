#include "core/engine/opening.h"

#include "core/analysis/summary.h"
#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/engine/corpus.h"
#include "core/engine/variants.h"
#include "core/export/target_check.h"
#include "core/graph/branch.h"
#include "core/graph/model_file.h"
#include "core/passes/channel_groups.h"
#include "core/passes/normalize.h"
#include "core/planner/options.h"
#include "core/steps/recipe_checks.h"
#include "core/steps/step.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kReadingModel{"reading-model", "Reading the model"};
constexpr Message kFormatRefused{"format-refused", "The target '%1' has no format '%2'.", "Choose one of: %3."};
constexpr Message kDynamicRefused{"dynamic-refused", "The target '%1' cannot take ranges at run time.",
                                  "Choose int8 activations, or the target 'ort'."};
constexpr Message kTimeRefused{
    "time-refused", "The goal bounds the run time, but this model for '%1' cannot be timed on this computer.",
    "Leave out --max-time, or run Equant on the kind of device that you deploy on."};
constexpr Message kNormalizing{"normalizing", "Normalizing the graph"};
constexpr Message kNanWeight{"nan-weight", "Its weight '%1' holds NaN.",
                             "Export the model from a checkpoint in which training had not diverged."};
constexpr Message kInputsFixed{
    "inputs-fixed", "The model lists weights as inputs too. These %1 are constants now, and cannot be fed: %2."};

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

}  // namespace

Recipe usualRecipeFor(const ModelDescription& description) {
    return {.preprocessing = description.pixels.value.value_or(Preprocessing())};
}

Recipe usualRecipeFor(const Path& fileOrFolder) {
    const Path file = mainModelOf(fileOrFolder);
    return isFile(file) ? usualRecipeFor(describeModel(file, loadMetadata(file))) : Recipe();
}

Document openModel(const Path& fileOrFolder, const Context& context) {
    const Path file = mainModelOf(fileOrFolder);
    context.part(0, 0.4, kReadingModel).check();
    LoadedModel loaded = loadAnyModel(file, ExternalData::Copied);
    Document document{.description = std::make_shared<const ModelDescription>(describeModel(loaded.graph))};
    document.recipe = usualRecipeFor(*document.description);
    for (Path& path : loaded.files) path = std::filesystem::absolute(path).lexically_normal();
    const ModelSummary summary = summarize(loaded.graph);
    document.source = {loaded.files[0],      loaded.files,  totalSize(loaded.files),
                       hashOf(loaded.files), summary.opset, summary.nodes};
    document.modelFindings = summary.findings;
    std::ranges::copy(document.description->findings, std::back_inserter(document.modelFindings));
    if (!loaded.fixedInputs.empty())
        document.modelFindings.push_back(note(kInputsFixed, loaded.fixedInputs.size(), joinedFew(loaded.fixedInputs)));
    // A checkpoint's graph is built in the normal form.
    if (isSafetensors(file)) {
        std::erase_if(document.modelFindings,
                      [](const Diagnostic& finding) { return finding.code == "custom-operator"; });
    } else if (document.modelFindings.empty() || document.modelFindings[0].severity != Severity::Error) {
        context.part(0.4, 1, kNormalizing).check();
        try {
            Graph normalized = loaded.graph;
            blaming(file, [&] { normalize(normalized); });
            requireNoNan(normalized);
            for (const ChannelGroup& group : findChannelGroups(normalized)) document.pairs.push_back(group.info);
            NameSet own;
            for (const Node& node : loaded.graph.nodes) own.insert(node.name);
            for (const Node& node : normalized.nodes) {
                if (!own.contains(node.name)) document.helpers.push_back(node.name);
            }
            loaded.graph = std::move(normalized);
        } catch (const Error& error) {
            document.modelFindings.insert(document.modelFindings.begin(), error.diagnostic());
        }
    }
    document.graph = document.original = std::make_shared<const Graph>(std::move(loaded.graph));
    document.target = loadTarget(document.recipe.target);
    return document;
}

Document startingPoint(const Document& document, const Recipe& recipe) {
    requireQuantizable(document);
    validate(recipe);
    Document draft{.source = document.source,
                   .description = document.description,
                   .original = document.original,
                   .graph = document.original,
                   .helpers = document.helpers,
                   .recipe = recipe,
                   .target = loadExportTarget(recipe.target),
                   .calibrator = recipe.calibrator,
                   .modelFindings = document.modelFindings,
                   .earlierRuns = document.earlierRuns};
    // The files may have been edited since the last run.
    if (document.corpus && document.corpus->isDerived()) draft.corpus = document.corpus;
    draft.recipe.edits.clear();
    draft.recipe.options.edit<PlannerChoices>() = {};
    if (document.evaluation) draft.earlierRuns.push_back(document.record());
    if (!contains(draft.target.formats, draft.format()))
        throw Error(failure(kFormatRefused, draft.target.name, draft.format(), joined(draft.target.formats)));
    if (recipe.activations == Precision::Dynamic && !draft.target.runsInOnnxRuntime)
        throw Error(failure(kDynamicRefused, draft.target.name));
    if (recipe.weights && recipe.weights != Precision::Float) std::ignore = draft.target.weightScheme(*recipe.weights);
    if (recipe.goal.maxTime && !isTimedHere(draft)) throw Error(failure(kTimeRefused, draft.target.name));
    requireTargetTakesModel(*draft.graph, draft.target);
    for (const std::string& name : recipe.keepFloat) {
        if (!holdsNode(*draft.graph, name)) std::ignore = draft.graph->node(name);
    }
    for (const Step* step : stepsOf(recipe)) {
        if (step->check) step->check(draft);
    }
    if (isSafetensors(draft.source.file)) return draft;
    for (const ChannelGroup& group : findChannelGroups(*draft.graph)) draft.pairs.push_back(group.info);
    return draft;
}

}  // namespace equant
