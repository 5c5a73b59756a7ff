#pragma once

#include "core/data/samples/audio_feeder.h"
#include "core/data/samples/sample_source.h"

// The reader of each form of data, for sample_source.cpp to choose from.
namespace equant::forms {

/// What the samples are for.
struct Destination {
    std::vector<ValueInfo> inputs;
    std::shared_ptr<const Feeding> feeding;
    int64_t classes = 0;
    Path labels;            ///< a file that is no sample, although it may lie among them
    bool hasState = false;  ///< then `inputs` may be without it
    std::optional<AudioFeeder> audio;
    bool embeds = false;   ///< its first output holds features
    bool answers = false;  ///< it points at the start and the end of an answer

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
SampleSource openTexts(const Path& file, const Destination& destination);
/// A line for each of the texts.
void readTargetsInto(SampleSource& source, const Path& file);
bool holdsTexts(const Path& file, const Destination& destination);
/// The same destination, ready for recordings.
Destination forAudio(Destination destination);
/// The files that a list names, as far as they exist.
std::vector<Path> listedFiles(const Path& list, size_t mostLines = SIZE_MAX);

/// An image with its Framing, or a .npy or .raw array.
Feed readInput(const Path& file, const ValueInfo& input, const Feeding& feeding);
/// The feed's entries for an image, or for an array of bytes that holds pixels.
Feed feedOfPixels(const std::variant<Image, Tensor>& pixels, const ValueInfo& input, const Feeding& feeding);
/// A file that feeds the whole model: one of those, a .npz file or a test_data_set folder.
Feed readFeed(const Path& file, const Destination& destination);

/// Fixes `count` at the first call, which finds it at SIZE_MAX, and refuses another one later.
void requireCount(size_t& count, size_t found, const std::string& input);

}  // namespace equant::forms
