#pragma once

#include "core/data/audio/audio_features.h"
#include "core/data/image/preprocessing.h"
#include "core/graph/graph.h"
#include "core/text/tokenizer.h"

namespace equant {

/// Something that a model's files may say. What Equant cannot follow stops only the work that needs it.
template <class T>
struct Stated {
    std::optional<T> value;
    std::string source;  ///< the name of the file that says it
    std::optional<Diagnostic> refusal;

    [[nodiscard]] T valueOr(T fallback) const {
        if (refusal) throw Error(*refusal);
        return value.value_or(std::move(fallback));
    }
};

enum class Pooling { Mean, First, Last };

struct TextSettings {
    TokenizerSettings tokenizer;
    size_t longest = SIZE_MAX;  ///< in tokens
    std::string prefix;         ///< of every text
    Pooling pooling = Pooling::Mean;
};

/// How a decoder starts, goes on with and ends its text.
struct Generation {
    Shape start;  ///< -1 where the model chooses, as it may the language
    Shape ends;
    Shape suppressed;
    Shape suppressedAtFirst;
    size_t shortest = 0;  ///< these two count the start
    size_t longest = SIZE_MAX;
    size_t uniqueRun = 0;  ///< no run of this many tokens is written twice
    float repetitionPenalty = 1;
    Names unapplied;  ///< settings for other ways of writing than by the likeliest token
};

/// What a detector's outputs hold, as far as that is stated.
struct Head {
    enum class Rows { Unstated, OfCells, OfBoxes, OfQueries };
    Rows rows = Rows::Unstated;
    size_t classes = 0;
    bool isTurned = false;
    bool hasPoints = false;
    bool pointsHaveScores = true;  ///< and in the labels, a flag for whether they can be seen

    [[nodiscard]] size_t pointWidth() const { return hasPoints ? 2 + size_t(pointsHaveScores) : 0; }
};

/// All that comes with a model: its metadata, and the files beside it.
struct ModelDescription {
    std::vector<Path> files;  ///< that a run may read
    Diagnostics findings;     ///< about files that could not be read

    Stated<Preprocessing> pixels;
    Stated<AudioFeatures> audio;
    Stated<TextSettings> text;
    Stated<Generation> generation;
    Stated<Names> classNames;
    Path tokenizer;
    std::string task;  ///< empty unless it is stated
    Head head;
    bool reducesLabels = false;  ///< a mask's 0 means no class, and its 1 the model's first
    int64_t cacheHeadSize = 0;
};

ModelDescription describeModel(const Path& file, const std::map<std::string, std::string>& metadata);
inline ModelDescription describeModel(const Graph& model) { return describeModel(model.file, model.metadata); }

}  // namespace equant
