#pragma once

#include "core/data/sample_source.h"

// The reader of each form of data, for sample_source.cpp to choose from.
namespace equant::forms {

/// What the samples are for.
struct Destination {
    std::vector<ValueInfo> inputs;
    Preprocessing preprocessing;
    int64_t classes = 0;
    Path labels;  ///< a file that is no sample, although it may lie among them

    /// Refuses a model that must be fed several.
    [[nodiscard]] const ValueInfo& onlyInput() const;
    [[nodiscard]] std::string inputList() const;
};

SampleSource openFolder(const Path& folder, const Destination& destination);
/// A .npy, .npz or .raw file with a row for each sample.
SampleSource openStack(const Path& file, const Destination& destination);
/// A text file with a sample's files on each line.
SampleSource openList(const Path& file, const Destination& destination);

bool isList(const Path& file);
/// The files that a list names, as far as they exist.
std::vector<Path> listedFiles(const Path& list);

/// An image with its Framing, or a .npy or .raw array.
Feed readInput(const Path& file, const ValueInfo& input, const Preprocessing& preprocessing);
/// A file that feeds the whole model: one of those, a .npz file or a test_data_set folder.
Feed readFeed(const Path& file, const Destination& destination);

/// Fixes `count` at the first call, which finds it at SIZE_MAX, and refuses another one later.
void requireCount(size_t& count, size_t found, const std::string& input);

}  // namespace equant::forms
