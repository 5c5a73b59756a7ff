#include "core/store/project.h"

#include "core/base/folder.h"
#include "core/checkpoint/conversion.h"
#include "core/document/run_files.h"
#include "core/planner/options.h"
#include "core/store/archive.h"
#include "core/store/recipe_upgrade.h"

namespace equant {
namespace {

constexpr Message kNotProject{"not-a-project", "This is not an Equant project, or it is damaged.",
                              "Open the model itself instead."};
constexpr Message kModelMoved{
    "model-moved", "The source model is no longer at '%1'. The project holds its own copy, so the work can go on."};
constexpr Message kModelChanged{
    "model-changed",
    "The source model '%1' has changed since the project was saved. The project still holds the earlier one.",
    "Open the model again to work on the new one."};

constexpr Message kCheckpointGone{"model-moved", "The project needs the checkpoint in '%1', which has changed or gone.",
                                  "Put it back there, or beside the project."};

constexpr archive::Format kProjectFormat{"project.json", 3, kNotProject};

void upgradeFromVersion1(Document& document) {
    if (document.recipe.target == "ort") {
        const Target renamed = loadTarget(kOrtOfVersion1);
        document.recipe.target = document.target.name = renamed.name;
        document.target.title = renamed.title;
        document.target.description = renamed.description;
    }
    for (RunRecord& run : document.earlierRuns) {
        if (run.recipe.target == "ort") run.recipe.target = kOrtOfVersion1;
    }
    // What was done to the model stood only in the steps' reports.
    for (const StepReport& report : document.steps) {
        document.triedSteps.push_back(report.step);
        document.refinements.correctsBias |= report.step == "correct-bias" && report.verdict == Verdict::Kept;
        document.refinements.clipsWeights |= report.step == "clip-weights" && report.verdict == Verdict::Kept;
    }
}

void upgradeRecipesIn(Json& project) {
    if (project.contains("recipe")) upgradeRecipe(project["recipe"]);
    if (!project.contains("earlierRuns")) return;
    for (Json& run : project["earlierRuns"]) {
        if (run.contains("recipe")) upgradeRecipe(run["recipe"]);
    }
}

/// A goal was met if its figure was within the bound, and that was not stored.
void restoreVerdict(Evaluation& evaluation, const Goal& goal) {
    for (const auto& [name, bound] : goal.bounds) {
        const Metric& metric = metrics().at(name);
        evaluation.goalMet = evaluation.goalMet != false && metric.isWithin(metric.figure(evaluation.accuracy), bound);
    }
}

void upgradeProject(Document& document, int version) {
    if (version == 1) upgradeFromVersion1(document);
    if (document.evaluation) restoreVerdict(*document.evaluation, document.recipe.goal);
    for (RunRecord& run : document.earlierRuns) restoreVerdict(run.evaluation, run.recipe.goal);
    if (document.search && document.recipe.options.get<PlannerChoices>().settings.empty())
        document.recipe.options.edit<PlannerChoices>() = {.settings = "kept", .chosen = {document.search->adopted}};
    keepUpgradedChoices(document.recipe);
}

/// Paths that lead nowhere are tried as if they had moved along with the project.
void followProject(Document& document, const Path& folder) {
    // An earlier version did not note its folder, which was mostly the model's.
    const Path before =
        document.savedIn.empty() ? document.source.file.parent_path() : std::exchange(document.savedIn, {});
    const auto follow = [&](const Path& path) {
        const Path moved = (folder / path.lexically_proximate(before)).lexically_normal();
        const auto isThere = [](const Path& place) { return isFile(place) || isFolder(place); };
        return !isThere(path) && isThere(moved) ? moved : path;
    };
    for (Path& file : document.source.files) file = follow(file);
    document.source.file = follow(document.source.file);
    if (!document.foreign.empty()) document.foreign = follow(document.foreign);
    changePaths(document.recipe, follow);
    if (document.draft) changePaths(*document.draft, follow);
    for (RunRecord& run : document.earlierRuns) changePaths(run.recipe, follow);
}

/// The model is also looked for beside the project.
void relocateSource(Document& document, const Path& folder) {
    std::erase_if(document.modelFindings,
                  [](const Diagnostic& d) { return d.code == kModelMoved.code || d.code == kModelChanged.code; });
    followProject(document, folder);
    if (document.source.isIntact()) return;
    ModelSource beside = document.source;
    for (Path& file : beside.files) file = folder / file.lexically_relative(document.source.file.parent_path());
    beside.file = beside.files.at(0);
    if (beside.isIntact()) {
        document.source = std::move(beside);
        return;
    }
    const Path& file = document.source.file;
    document.modelFindings.push_back(
        warning(std::filesystem::exists(file) ? kModelChanged : kModelMoved, file.string()));
}

void rebuildCheckpoint(Document& document) {
    if (!isSafetensors(document.source.file) || !document.original->nodes.empty()) return;
    if (!document.source.isIntact()) throw Error(failure(kCheckpointGone, document.source.file.parent_path().string()));
    document.graph = document.original = std::make_shared<const Graph>(loadAnyModel(document.source.file).graph);
}

}  // namespace

void saveProject(const Document& document, const Path& file) {
    requireNoInput(document, file);
    Document stored = document;
    stored.recipe = withAbsolutePaths(stored.recipe);
    if (stored.draft) stored.draft = withAbsolutePaths(*stored.draft);
    stored.savedIn = std::filesystem::absolute(file).lexically_normal().parent_path();
    // A checkpoint's weights are too large to be copied into each project.
    if (isSafetensors(document.source.file) && document.graph == document.original)
        stored.graph = stored.original = std::make_shared<const Graph>(document.original->emptyCopy());
    archive::save(stored, kProjectFormat, file);
}

Document loadProject(const Path& file) {
    return blaming(file, [&] {
        auto document = archive::load<Document>(kProjectFormat, file, upgradeRecipesIn, upgradeProject);
        if (!document.original || !document.graph || document.source.files.empty()) throw Error(failure(kNotProject));

        relocateSource(document, std::filesystem::absolute(file).parent_path());
        rebuildCheckpoint(document);
        // Its tokenizer and its encoder are looked for beside that file.
        const bool isOneGraph = document.graph == document.original;
        Graph original = *document.original;
        original.file = document.source.file;
        document.original = std::make_shared<const Graph>(std::move(original));
        if (isOneGraph) document.graph = document.original;
        document.description = std::make_shared<const ModelDescription>(describeModel(*document.original));
        return document;
    });
}

}  // namespace equant
