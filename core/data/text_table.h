#pragma once

#include "core/graph/graph.h"

namespace equant {

struct TextSample {
    size_t line = 0;
    std::string text;
    std::optional<std::string> second;
    std::optional<std::string> label;
};

bool isTextFile(const Path& file);

/// From lines of text, a table, or lines of JSON; `ending` tells which.
std::vector<TextSample> parseTexts(std::string_view content, const std::string& ending);

}  // namespace equant
