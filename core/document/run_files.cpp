#include "core/document/run_files.h"

#include "core/base/folder.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/data/samples/sample_source.h"
#include "core/graph/model_file.h"

namespace equant {
namespace {

constexpr Message kOverwritesInput{"overwrites-input", "Writing here would overwrite an input.",
                                   "Choose another name for the output."};
constexpr Message kSameOutputs{"same-outputs", "Two outputs would be written to this one file.",
                               "Give each a name of its own."};

Path placeOf(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreadable);
}

}  // namespace

RunFiles::RunFiles(const Recipe& recipe) : m_data{recipe.data, recipe.evaluationData} {
    Recipe named = recipe;
    changePaths(named, [&](const Path& path) { return m_read.emplace_back(path); });
    if (!recipe.sequence.encoder.empty()) readsModel(recipe.sequence.encoder);
}

RunFiles::RunFiles(const Document& document) : RunFiles(document.recipe) {
    std::ranges::copy(document.source.files, std::back_inserter(m_read));
    readsModel(document.source.file);
    readsModel(document.foreign);
}

void RunFiles::writes(const Path& file) {
    if (!file.empty()) m_written.push_back(file);
}

void RunFiles::writesModel(const Path& file, const Format& format) {
    if (file.empty()) return;
    m_written.insert(m_written.end(), {file, externalDataOf(file)});
    if (format.sideText) writes(format.sideFileOf(file));
}

std::vector<Path> RunFiles::allRead() const {
    std::vector<Path> files = m_read;
    for (const DataSpec& data : m_data) std::ranges::copy(filesOf(data), std::back_inserter(files));
    for (const Path& model : m_models) {
        if (!isFile(model)) continue;
        files.push_back(model);
        const ModelDescription description = describeModel(model, loadMetadata(model));
        std::ranges::copy(description.files, std::back_inserter(files));
        std::vector running{model};
        if (description.generation.value)
            running.insert(running.end(), {fileAround(model, kEncoderFile), fileAround(model, kFirstDecoderFile)});
        for (const Path& one : running) {
            try {
                if (!one.empty()) std::ranges::copy(loadAnyModel(one).files, std::back_inserter(files));
            } catch (const Error&) {
                continue;  // the run itself will say what is wrong with it
            }
        }
    }
    return files;
}

void RunFiles::requireApart() const {
    std::set<Path> places;
    std::vector<Path> replaced;
    for (const Path& output : m_written) {
        const auto isTheOutput = [&](const Path& other) { return isSameFile(other, output); };
        if (!places.insert(placeOf(output)).second || std::ranges::any_of(replaced, isTheOutput))
            throw Error(failure(kSameOutputs).in(output));
        if (isFile(output)) replaced.push_back(output);
    }
    // A file that is yet to be read back, such as a checkpoint, does not exist either.
    for (const Path& input : m_read) {
        if (!input.empty() && places.contains(placeOf(input))) throw Error(failure(kOverwritesInput).in(input));
    }
    for (const Path& input : replaced.empty() ? std::vector<Path>() : allRead()) {
        const auto hit = std::ranges::find_if(replaced, [&](const Path& output) { return isSameFile(input, output); });
        if (hit != replaced.end()) throw Error(failure(kOverwritesInput).in(*hit));
    }
    for (const Path& output : m_written) {
        const Path folder = placeOf(output).parent_path();
        const bool isToBeMade = !m_newFolder.empty() && !isFolder(folder) && liesInside(folder, placeOf(m_newFolder));
        if (!isToBeMade) requireWritable(output);
    }
}

void requireNoInput(const Document& document, const Path& output) {
    RunFiles files(document);
    files.writes(output);
    files.requireApart();
}

}  // namespace equant
