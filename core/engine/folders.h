#pragma once

#include "core/document/document.h"

namespace equant {

/// The folder that Optimum has exported, if this is its main model; otherwise empty.
Path folderAround(const Path& model);

/// Exports the document into `output`, with all else that its folder holds. Other models get the same recipe.
Document exportFolder(const Document& document, const Path& output, const Context& context);

/// Quantizes one model by a recipe, and writes it.
using ModelWork =
    std::function<Document(const Path& model, const Path& output, const Recipe& recipe, const Context& context)>;

/// Does `work` for each model of a folder that Optimum has exported, and copies its other files, so that Optimum loads
/// `output` too. Nothing appears there until all have succeeded. For a file, it does `work` once. The main model's
/// result comes last.
std::vector<Document> forEachModel(const Path& fileOrFolder, const Path& output, const Recipe& recipe,
                                   const Context& context, const ModelWork& work);

}  // namespace equant
