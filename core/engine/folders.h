#pragma once

#include "core/base/delivery.h"
#include "core/data/description/model_folder.h"
#include "core/document/run_files.h"

namespace equant {

/// Exports the document into `output`, with all else that its folder holds. Other models get the same recipe.
Document exportFolder(const Document& document, const Path& output, const Context& context);

/// Quantizes one model by a recipe, and drafts its export.
using ModelWork =
    std::function<Document(const Path& model, const Path& output, const Recipe& recipe, const Context& context)>;

/// Does `work` for each model of a folder, and drafts the files that loading needs, in the source's layout. For a
/// file, it does `work` once. The main model's result comes last.
/// `files` are what else the run reads and writes. Any collision is refused first.
std::vector<Document> forEachModel(const Path& fileOrFolder, const Path& output, const Recipe& recipe, RunFiles files,
                                   Delivery& delivery, const Context& context, const ModelWork& work);

/// The name that one of a folder's models gets in the exported folder.
Path placeInExport(const Path& model, const Path& folder);

}  // namespace equant
