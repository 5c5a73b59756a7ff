#include "core/engine/folders.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/checkpoint/conversion.h"
#include "core/engine/exporting.h"
#include "core/engine/opening.h"
#include "core/engine/running.h"
#include "core/graph/model_file.h"

namespace equant {
namespace {

constexpr Message kOutputIsNoFolder{"output-not-folder",
                                    "The model is a folder, so the output has to be another folder.",
                                    "Give a name without .onnx, or give the model's own .onnx file."};

constexpr Message kReplacesStranger{"overwrites-file",
                                    "The export would replace this file, in a folder that is no earlier export.",
                                    "Choose a new or an empty folder."};

/// The task's labels, its goal and the user's metric belong to the decoder's answers.
Recipe forEncoder(Recipe recipe) {
    recipe.data.labels = recipe.evaluationData.labels = Path();
    recipe.task = {};
    recipe.evaluator.clear();

    std::erase_if(recipe.goal.bounds, [](const auto& entry) { return metrics().at(entry.first).needsTask; });
    return recipe;
}

std::vector<Path> modelsToWrite(const Path& folder, const Recipe& recipe) {
    std::vector<Path> models = modelsIn(folder);
    if (models.back().filename() == "decoder_model_merged.onnx" && !recipe.sequence.allDecoders)
        std::erase_if(models, [main = models.back()](const Path& model) {
            return model != main && model.filename() != kEncoderFile;
        });
    return models;
}

/// The user's data may lie in the model's folder, and is no part of the model.
std::vector<Path> companionsWithoutData(const Path& folder, const Recipe& recipe) {
    std::vector<Path> companions = companionsIn(folder);
    for (const DataSpec& data : {recipe.data, recipe.evaluationData}) {
        std::vector<Path> own = data.wholePaths();
        own.push_back(data.labels);
        for (const Path& file : own)
            std::erase_if(companions, [&](const Path& name) { return isSameFile(folder / name, file); });
    }
    return companions;
}

/// The user has named only the folder, and may not know which files go into it.
void requireNoStrangers(const Path& source, const Path& output, std::vector<Path> names,
                        const std::vector<Path>& models) {
    const Path main = output / placeInExport(models.back(), source);
    if (isFile(main) && loadMetadata(main).contains("equant.version")) return;
    std::erase_if(names, [&](const Path& name) {
        return isFile(output / name) && readFile(output / name) == readFile(source / name);
    });
    for (const Path& model : models) names.push_back(placeInExport(model, source));
    if (isSafetensors(models[0])) names.emplace_back(kGenaiConfig);
    for (const Path& name : names) {
        if (isFile(output / name)) throw Error(failure(kReplacesStranger).in(output / name));
    }
}

}  // namespace

Document exportFolder(const Document& document, const Path& output, const Context& context) {
    Delivery delivery;
    const auto work = [&](const Path& model, const Path& file, Recipe recipe, const Context& part) {
        if (isSameFile(model, document.source.file)) return draftExport(document, file, delivery, part);
        // These name the nodes of one model.
        recipe.edits.clear();
        recipe.keepFloat.clear();
        return draftExport(runRecipe(openModel(model, part.part(0, 0.05)), recipe, part.part(0.05, 0.9)), file,
                           delivery, part.part(0.9, 1));
    };
    const std::vector<Document> all = forEachModel(folderAround(document.source.file), output, document.recipe,
                                                   RunFiles(document), delivery, context, work);
    delivery.commit();
    Document result = document;
    result.evaluation = all.back().evaluation;
    result.exportedFiles.clear();
    for (const Document& each : all)
        result.exportedFiles.insert(result.exportedFiles.begin(), each.exportedFiles.begin(), each.exportedFiles.end());
    return result;
}

Path placeInExport(const Path& model, const Path& folder) {
    return isSafetensors(model) ? kBuiltModel : model.lexically_relative(folder);
}

std::vector<Document> forEachModel(const Path& fileOrFolder, const Path& output, const Recipe& recipe, RunFiles files,
                                   Delivery& delivery, const Context& context, const ModelWork& work) {
    const Format* format = formats().find(recipe.format.value_or(loadExportTarget(recipe.target).formats.front()));
    const bool isOne = !isFolder(fileOrFolder);
    const std::vector<Path> models = isOne ? std::vector{fileOrFolder} : modelsToWrite(fileOrFolder, recipe);
    const std::vector<Path> companions = isOne ? std::vector<Path>() : companionsWithoutData(fileOrFolder, recipe);
    const auto outputOf = [&](const Path& model) {
        return isOne ? output : output / placeInExport(model, fileOrFolder);
    };
    if (!isOne && (extensionOf(output) == ".onnx" || isFile(output) || isSameFile(output, fileOrFolder) ||
                   isSameFile(output, models[0].parent_path())))
        throw Error(failure(kOutputIsNoFolder).in(output));
    if (!isOne) files.makesFolder(output);
    for (const Path& model : models) {
        files.readsModel(model);
        files.writesModel(outputOf(model), format != nullptr ? *format : Format());
    }
    for (const Path& name : companions) {
        files.reads(fileOrFolder / name);
        files.writes(output / name);
    }
    files.requireApart();
    if (isOne) return {work(fileOrFolder, output, recipe, context)};
    requireNoStrangers(fileOrFolder, output, companions, models);
    for (const Path& name : companions) writeFile(delivery.draftOf(output / name), readFile(fileOrFolder / name));

    if (isSafetensors(models[0])) writeFile(delivery.draftOf(output / kGenaiConfig), genaiConfigFor(fileOrFolder));
    const bool hasEncoder = models.size() > 1 && models[0].filename() == kEncoderFile;
    std::vector<Document> results;
    for (const Path& model : models) {
        const bool isEncoder = hasEncoder && results.empty();
        const bool takesNewEncoder =
            hasEncoder && !isEncoder && recipe.sequence.encoder.empty() && !recipe.data.empty();
        Recipe own = isEncoder ? forEncoder(recipe) : recipe;
        if (takesNewEncoder) own.sequence.encoder = delivery.draftOf(results[0].exportedFiles.at(0));
        Context part = context.nth(results.size(), models.size());
        if (isEncoder) part.evaluator = nullptr;
        Document& result = results.emplace_back(work(model, outputOf(model), own, part));
        result.corpus.reset();
        if (takesNewEncoder) result.recipe.sequence.encoder = std::filesystem::absolute(results[0].exportedFiles.at(0));
    }
    context.check();
    return results;
}

}  // namespace equant
