#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace equant {

struct TableRow {
    size_t line = 1;
    std::vector<std::string> cells{""};

    [[nodiscard]] std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

/// The rows that hold anything, with their cells trimmed and normalized. Several spaces count as one delimiter.
std::vector<TableRow> splitRows(std::string_view text, char delimiter, bool normalizes = true);

/// One spelling for what looks alike: macOS stores "é" as two code points, and web pages bring no-break spaces.
std::string normalized(const std::string& text);

}  // namespace equant
