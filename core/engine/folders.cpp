#include "core/engine/folders.h"

#include "core/base/text.h"
#include "core/data/model_folder.h"
#include "core/engine/exporting.h"
#include "core/engine/opening.h"
#include "core/engine/running.h"

namespace equant {
namespace {

namespace fs = std::filesystem;

constexpr Message kOutputIsNoFolder{"output-not-folder",
                                    "The model is a folder, so the output has to be another folder.",
                                    "Give a name without .onnx, or give the model's own .onnx file."};

/// The task's labels, its goal and the user's metric belong to the decoder's answers.
Recipe forEncoder(Recipe recipe) {
    recipe.data.labels = recipe.evaluationData.labels = Path();
    recipe.task = {};
    recipe.evaluator.clear();

    std::erase_if(recipe.goal.bounds, [](const auto& entry) { return metrics().at(entry.first).needsTask; });
    return recipe;
}

void copySettings(const Path& from, const Path& to) {
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        if (entry.is_regular_file() && isOneOf(extensionOf(entry.path()), {".json", ".txt", ".model", ".jinja"}))
            writeFile(to / entry.path().filename(), readFile(entry.path()));
    }
}

}  // namespace

Path folderAround(const Path& model) try {
    const Path folder = fileAround(model, "config.json").parent_path();
    return !folder.empty() && isSameFile(mainModelOf(folder), model) ? folder : Path();
} catch (const Error&) {
    return {};
}

Document exportFolder(const Document& document, const Path& output, const Context& context) {
    const auto work = [&](const Path& model, const Path& file, Recipe recipe, const Context& part) {
        if (isSameFile(model, document.source.file)) return exportModel(document, file, part);
        // These name the nodes of one model.
        recipe.edits.clear();
        recipe.keepFloat.clear();
        return exportModel(runRecipe(openModel(model, part.part(0, 0.05)), recipe, part.part(0.05, 0.9)), file,
                           part.part(0.9, 1));
    };
    const std::vector<Document> all =
        forEachModel(folderAround(document.source.file), output, document.recipe, context, work);
    Document result = document;
    result.evaluation = all.back().evaluation;
    result.exportedFiles.clear();
    for (const Document& each : all)
        result.exportedFiles.insert(result.exportedFiles.begin(), each.exportedFiles.begin(), each.exportedFiles.end());
    return result;
}

std::vector<Document> forEachModel(const Path& fileOrFolder, const Path& output, const Recipe& recipe,
                                   const Context& context, const ModelWork& work) {
    if (std::error_code unreadable; !fs::is_directory(fileOrFolder, unreadable))
        return {work(fileOrFolder, output, recipe, context)};
    const std::vector<Path> models = modelsIn(fileOrFolder);
    if (extensionOf(output) == ".onnx" || fs::is_regular_file(output) || isSameFile(output, fileOrFolder) ||
        isSameFile(output, models[0].parent_path()))
        throw Error(failure(kOutputIsNoFolder).in(output));
    const Path place = fs::absolute(output / "").lexically_normal().parent_path();
    const ScratchFolder scratch(place.parent_path());
    copySettings(fileOrFolder, scratch.path());

    std::vector<Document> results;
    for (const Path& model : models) {
        const bool isEncoder = model.filename() == kEncoderFile && models.size() > 1;
        Recipe own = isEncoder ? forEncoder(recipe) : recipe;
        if (!isEncoder && models[0].filename() == kEncoderFile && own.sequence.encoder.empty() && models.size() > 1 &&
            !own.data.empty())
            own.sequence.encoder = scratch.path() / kEncoderFile;
        Context part = context.nth(results.size(), models.size());
        if (isEncoder) part.evaluator = nullptr;
        Document& result = results.emplace_back(work(model, scratch.path() / model.filename(), own, part));
        result.corpus.reset();
        if (result.recipe.sequence.encoder != recipe.sequence.encoder)
            result.recipe.sequence.encoder = place / kEncoderFile;
        for (Path& file : result.exportedFiles) file = output / file.filename();
    }
    context.check();
    fs::create_directory(place);
    for (const fs::directory_entry& entry : std::vector(fs::begin(fs::directory_iterator(scratch.path())), {}))
        moveFile(entry.path(), place / entry.path().filename());
    return results;
}

}  // namespace equant
