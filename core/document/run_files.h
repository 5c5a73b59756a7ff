#pragma once

#include "core/document/document.h"

namespace equant {

/// Every file that a run will read and write, so that a collision is refused before any work.
class RunFiles {
public:
    /// It reads all that the recipe names.
    explicit RunFiles(const Recipe& recipe);
    /// And all that the document came from.
    explicit RunFiles(const Document& document);

    void reads(const Path& file) { m_read.push_back(file); }
    /// With its external data, its settings and the models that run beside it.
    void readsModel(const Path& file) { m_models.push_back(file); }
    /// An empty path stands for no file.
    void writes(const Path& file);
    /// With its external data and its side file.
    void writesModel(const Path& file, const Format& format = {});
    /// Files may be written into this folder, although it does not exist yet.
    void makesFolder(const Path& folder) { m_newFolder = folder; }

    /// Throws if an output could not be written, or is an input or another output, under any name or link.
    void requireApart() const;

private:
    [[nodiscard]] std::vector<Path> allRead() const;

    std::vector<Path> m_read;
    std::vector<Path> m_models;
    std::vector<DataSpec> m_data;
    std::vector<Path> m_written;
    Path m_newFolder;
};

/// The same check for one more output of a document.
void requireNoInput(const Document& document, const Path& output);

}  // namespace equant
