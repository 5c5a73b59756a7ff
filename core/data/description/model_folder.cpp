#include "core/data/description/model_folder.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/description/settings.h"
#include "core/graph/model_file.h"

#include <set>

namespace equant {
namespace {

constexpr Message kNoModelInFolder{"no-model-in-folder",
                                   "This folder holds no model that Optimum would export, such as model.onnx.",
                                   "Give the .onnx file itself."};
constexpr Message kModuleUnreadable{"unreadable-folder", "Its folder '%1' cannot be read.", "Check the permissions."};

/// Other files may be anything of the user's, and an export is often published.
bool isCompanion(const Path& file) {
    return isOneOf(extensionOf(file),
                   {".json", ".txt", ".model", ".jinja", ".spm", ".tiktoken", ".vocab", ".codes", ".bpe", ".py"}) ||
           isOneOf(file.stem().string(), {"LICENSE", "NOTICE"});
}

Path checkpointIn(const Path& folder) {
    for (const char* name : {"model.safetensors", "model.safetensors.index.json"}) {
        if (isFile(folder / name) && isFile(folder / "config.json")) return folder / name;
    }
    return {};
}

/// A checkpoint's folder often holds its trainer's records too.
bool isNeededToGenerate(const Path& file) {
    return isOneOf(file.string(), {"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json",
                                   "tokenizer.model", "special_tokens_map.json", "added_tokens.json", "vocab.json",
                                   "merges.txt", "chat_template.jinja"}) ||
           isOneOf(file.stem().string(), {"LICENSE", "NOTICE"});
}

/// Those that are needed whole, such as the pooling and the dense layers of sentence-transformers.
std::vector<Path> moduleFoldersIn(const Path& folder) {
    std::vector<Path> modules{"additional_chat_templates", "language_model"};
    for (const Settings& module : Settings::read(folder / "modules.json").elements()) {
        const Path path = Path(module.get<std::string>("path")).lexically_normal();
        if (!path.empty() && !path.has_root_path() && !path.string().starts_with('.')) modules.push_back(path);
    }
    std::erase_if(modules, [&](const Path& module) { return !isFolder(folder / module); });
    return modules;
}

}  // namespace

Path fileAround(const Path& model, const std::string& name) {
    if (model.empty()) return {};
    const Path folder = std::filesystem::absolute(model).lexically_normal().parent_path();
    if (isFile(folder / name)) return folder / name;
    return folder.filename() == "onnx" && isFile(folder.parent_path() / name) ? folder.parent_path() / name : Path();
}

std::vector<Path> modelsIn(const Path& folder) {
    const Settings decoder = Settings::read(folder / "genai_config.json").part("model").part("decoder");
    if (const Path named = folder / Path(decoder.get<std::string>("filename")).filename(); isFile(named))
        return {named};
    for (const Path& place : {folder, folder / "onnx"}) {
        std::vector<Path> models;
        for (const char* name : {kEncoderFile, "decoder_with_past_model.onnx", kFirstDecoderFile,
                                 "decoder_model_merged.onnx", "model.onnx"}) {
            if (isFile(place / name)) models.push_back(place / name);
        }
        if (!models.empty()) return models;
    }
    if (const Path weights = checkpointIn(folder); !weights.empty()) return {weights};
    throw Error(failure(kNoModelInFolder).in(folder));
}

Path mainModelOf(const Path& fileOrFolder) {
    return isFolder(fileOrFolder) ? modelsIn(fileOrFolder).back() : fileOrFolder;
}

Path folderAround(const Path& model) try {
    Path folder = fileAround(model, "config.json").parent_path();
    if (folder.empty()) folder = fileAround(model, "genai_config.json").parent_path();
    if (folder.filename() == "onnx" && isFile(folder.parent_path() / "config.json")) folder = folder.parent_path();
    return !folder.empty() && isSameFile(mainModelOf(folder), model) ? folder : Path();
} catch (const Error&) {
    return {};
}

std::vector<Path> companionsIn(const Path& folder) {
    std::set<Path> files;
    for (const Path& place : {folder, modelsIn(folder).back().parent_path()}) {
        for (const Path& file : std::filesystem::directory_iterator(place)) {
            if (isFile(file) && isCompanion(file) && !file.filename().string().starts_with('.'))
                files.insert(file.lexically_relative(folder));
        }
    }
    if (isSafetensors(mainModelOf(folder))) std::erase_if(files, std::not_fn(isNeededToGenerate));
    for (const Path& module : moduleFoldersIn(folder)) {
        const FolderContent content = contentOf(folder / module);
        if (!content.unreadable.empty())
            throw Error(failure(kModuleUnreadable, content.unreadable[0].string()).in(folder / module));
        for (const Path& file : content.entries) {
            if (isFile(folder / module / file)) files.insert(module / file);
        }
    }
    return {files.begin(), files.end()};
}

}  // namespace equant
