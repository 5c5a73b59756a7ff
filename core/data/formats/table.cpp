#include "core/data/formats/table.h"

#include "core/base/diagnostic.h"
#include "core/base/encoding.h"
#include "core/base/text.h"

#include <csv.h>

#include <memory>

namespace equant {
namespace {

constexpr Message kUnclosedQuote{"unclosed-quote", "The quotation that starts in line %1 never ends.",
                                 "Close it, or remove the quotation mark."};

using Rows = std::vector<TableRow>;

struct RowCollector {
    char delimiter;
    Rows rows;
    TableRow open{1, {}};
    size_t line = 1;
    bool followsReturn = false;

    static void addCell(void* data, size_t size, void* collector) {
        auto& self = *static_cast<RowCollector*>(collector);
        const std::string_view cell = size > 0 ? std::string_view(static_cast<const char*>(data), size) : "";
        self.line += std::ranges::count(cell, '\n');
        if (self.delimiter != ' ' || size > 0) self.open.cells.emplace_back(trimmed(cell));
        self.followsReturn = false;
    }

    static void endRow(int terminator, void* collector) {
        auto& self = *static_cast<RowCollector*>(collector);
        if (self.open.filledCells() > 0) self.rows.push_back(std::move(self.open));
        if (terminator != '\n' || !self.followsReturn) ++self.line;
        self.followsReturn = terminator == '\r';
        self.open = {self.line, {}};
    }
};

/// Absent unless the text keeps the rules of quoting throughout. With `quote` 0, no mark has a meaning.
std::optional<Rows> rowsIn(std::string_view text, char delimiter, char quote) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL | CSV_STRICT);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> guard(&parser, csv_free);
    csv_set_delim(&parser, delimiter);
    csv_set_quote(&parser, quote);
    RowCollector collector{delimiter};
    for (const std::string_view part : {text, std::string_view("\n")}) {
        if (csv_parse(&parser, part.data(), part.size(), RowCollector::addCell, RowCollector::endRow, &collector) <
            part.size())
            return {};
    }
    return parser.quoted != 0 ? std::nullopt : std::optional(std::move(collector.rows));
}

/// For a table with commas that was typed by hand: a line that breaks the rules of quoting keeps its marks.
Rows rowsLineByLine(std::string_view text, char delimiter) {
    Rows rows;
    for (size_t number = 0; const std::string& line : splitLines(text)) {
        ++number;
        std::optional<Rows> read = rowsIn(line, delimiter, '"');
        // Such a quotation either goes on in the next line, or was never meant as one.
        if (!read && rowsIn(line + '"', delimiter, '"')) throw Error(failure(kUnclosedQuote, number));
        if (!read) read = rowsIn(line, delimiter, 0);
        if (read && !read->empty()) rows.push_back({number, std::move(read->front().cells)});
    }
    return rows;
}

Rows rowsWith(std::string_view text, char delimiter) {
    std::optional<Rows> quoted = rowsIn(text, delimiter, '"');
    if (delimiter == ',' || delimiter == ';') return quoted ? std::move(*quoted) : rowsLineByLine(text, delimiter);
    // With the other delimiters a quotation mark is often just a part of the text, and two of them would swallow the
    // rows between them.
    Rows plain = rowsIn(text, delimiter, 0).value_or(Rows());
    if (!quoted) return plain;
    const auto isFragment = [](const TableRow& row) { return row.cells.size() < 2; };
    const bool swallows = quoted->size() < plain.size() &&
                          std::ranges::count_if(plain, isFragment) <= std::ranges::count_if(*quoted, isFragment);
    return swallows ? std::move(plain) : std::move(*quoted);
}

}  // namespace

size_t TableRow::filledCells() const { return cells.size() - std::ranges::count_if(cells, &std::string::empty); }

Table readTable(std::string_view text, std::string_view delimiters,
                const std::function<size_t(const Table&)>& fitness) {
    Table best;
    size_t highest = 0;
    for (const char delimiter : delimiters) {
        if (text.find(delimiter) == std::string_view::npos) continue;
        Table table{delimiter};
        try {
            table.rows = rowsWith(text, delimiter);
        } catch (const Error&) {
            continue;  // with another delimiter than the file's own, a quotation may seem to have no end
        }
        if (const size_t rating = fitness(table); rating > highest) {
            highest = rating;
            best = std::move(table);
        }
    }
    return highest > 0 ? best : Table{',', rowsWith(text, ',')};
}

std::string plainHeading(const std::string& cell) {
    std::string plain = lowerCase(cell);
    std::erase_if(plain, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    return plain;
}

std::string normalized(const std::string& text) { return inNormalForm(text, "NFKC"); }
std::string composed(const std::string& text) { return inNormalForm(text, "NFC"); }

}  // namespace equant
