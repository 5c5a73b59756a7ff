#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

namespace equant {

struct TextSample {
    size_t line = 0;
    std::string text;
    std::optional<std::string> second;
    std::optional<std::string> label;
};

struct Texts {
    std::vector<TextSample> samples;
    Diagnostics findings;  ///< about the rows that gave no sample
};

bool isTextFile(const Path& file);

/// From lines of text, a table, or lines of JSON; `ending` tells which.
Texts parseTexts(std::string_view content, const std::string& ending);

}  // namespace equant
