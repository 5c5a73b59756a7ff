#pragma once

#include "core/base/diagnostic.h"
#include "core/base/files.h"

#include <optional>

namespace equant {

struct TextSample {
    size_t line = 0;  ///< in one JSON document, the number of the entry
    std::string text;
    std::optional<std::string> second;
    std::optional<std::string> label;
    bool isQuery = false;  ///< by its heading, `text` searches for passages such as `second`
    std::optional<std::string> target;
    std::optional<std::vector<std::string>> answers;  ///< none in the list where the question has none
    std::vector<std::string> words;                   ///< of `text`, where they are given
    std::vector<std::string> tags;                    ///< one for each word, or none
};

struct Texts {
    std::vector<TextSample> samples;
    Diagnostics findings;  ///< about the rows that gave no sample
};

/// What the model does, as far as that decides how a file is read.
struct TextUse {
    bool writes = false;            ///< a text for each text
    std::vector<std::string> tags;  ///< that it gives to words
};

bool isTextFile(const Path& file);
/// From lines of text, tagged words, a table or JSON. `ending` tells which, as far as the content does not.
Texts parseTexts(std::string_view content, const std::string& ending, const TextUse& use = {});

}  // namespace equant
