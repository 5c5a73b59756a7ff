#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace equant {

struct TableRow {
    size_t line = 1;
    std::vector<std::string> cells{""};

    [[nodiscard]] std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
    [[nodiscard]] size_t filledCells() const;
};

/// The rows that hold anything, with their cells trimmed. Several spaces count as one delimiter.
struct Table {
    char delimiter = ',';
    std::vector<TableRow> rows;
};

/// The one reader of tables. It returns the reading that `fitness` rates highest, and among equals the one with the
/// earlier of the `delimiters`. Where all are rated 0, the delimiter is a comma.
Table readTable(std::string_view text, std::string_view delimiters, const std::function<size_t(const Table&)>& fitness);

/// A heading's letters and digits, in lower case.
std::string plainHeading(const std::string& cell);

/// One spelling for what looks alike: macOS stores "é" as two code points, and web pages bring no-break spaces.
std::string normalized(const std::string& text);
/// Only joins letters with their accents, so Chinese punctuation keeps its width.
std::string composed(const std::string& text);

}  // namespace equant
