#include "core/data/text_table.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/data/table_text.h"

namespace equant {
namespace {

constexpr Message kTextColumnUnclear{"text-column", "It is not clear which of these holds the text: %1.",
                                     "Name that column 'text', a second one 'text_pair', and the labels 'label'."};
constexpr Message kBadJsonLine{"bad-json-line", "Line %1 is not a JSON object or a text.",
                               "Write one object on each line, as in {\"text\": \"…\"}."};
constexpr Message kUnevenRow{"uneven-row", "Line %1 has %2 cells, but the first line has %3.",
                             "Put a text that holds the delimiter into double quotes."};

struct Columns {
    std::optional<size_t> text;
    std::optional<size_t> second;
    std::optional<size_t> label;
};

Columns columnsNamed(const Names& headings) {
    const auto find = [&](std::initializer_list<std::string_view> names,
                          std::optional<size_t> taken = {}) -> std::optional<size_t> {
        for (const std::string_view name : names) {
            for (size_t column = 0; column < headings.size(); ++column) {
                if (lowerCase(headings[column]) == name && column != taken) return column;
            }
        }
        return {};
    };
    Columns columns{find({"text", "sentence1", "text1", "text_a", "question1", "premise", "question", "query",
                          "sentence", "review", "content", "prompt"})};
    columns.second =
        find({"text_pair", "sentence2", "text2", "text_b", "question2", "hypothesis", "sentence", "context", "passage"},
             columns.text);
    columns.label = find({"label", "labels", "class", "target", "sentiment", "category"});
    return columns;
}

/// Without known headings, the one column of words is the text, and a column of class numbers holds the labels.
Columns columnsByContent(std::span<const TableRow> rows, Columns columns) {
    const auto holdsAll = [&](size_t column, const auto& test) {
        return std::ranges::all_of(rows, [&](const TableRow& row) { return test(row.cell(column)); });
    };
    std::vector<size_t> words;
    std::vector<size_t> numbers;
    for (size_t column = 0; column < rows[0].cells.size(); ++column) {
        if (column != columns.label)
            (holdsAll(column, [](const std::string& cell) { return cell.empty() || parseNumber(cell); }) ? numbers
                                                                                                         : words)
                .push_back(column);
    }
    if (words.size() == 1) columns.text = words[0];
    if (!columns.label && numbers.size() == 1 &&
        holdsAll(numbers[0], [](const std::string& cell) { return parseInteger(cell).has_value(); }))
        columns.label = numbers[0];
    return columns;
}

/// In a table of tabs, a quotation mark is mostly just a part of the text.
std::vector<TableRow> rowsOfTabs(std::string_view content) {
    std::vector<TableRow> rows;
    for (size_t number = 1; const std::string& line : splitLines(content)) {
        TableRow row{number++};
        for (const char c : line) {
            if (c == '\t') {
                row.cells.emplace_back();
            } else {
                row.cells.back() += c;
            }
        }
        if (!trimmed(line).empty()) rows.push_back(std::move(row));
    }
    return rows;
}

std::vector<TableRow> rowsOfTable(std::string_view content) {
    const std::string_view first = trimmed(content).substr(0, trimmed(content).find_first_of("\r\n"));
    if (first.find('\t') != std::string_view::npos && content.find("\"\"") == std::string_view::npos &&
        !first.starts_with('"'))
        return rowsOfTabs(content);
    const auto isEven = [](const std::vector<TableRow>& rows) {
        return std::ranges::all_of(rows, [&](const TableRow& row) { return row.cells.size() == rows[0].cells.size(); });
    };
    for (const char delimiter : {'\t', ';'}) {
        if (first.find(delimiter) == std::string_view::npos) continue;
        if (auto rows = splitRows(content, delimiter, false); !rows.empty() && isEven(rows) && rows[0].cells.size() > 1)
            return rows;
    }
    return splitRows(content, ',', false);
}

/// The keys become the first row.
std::vector<TableRow> rowsOfJsonLines(std::string_view content) {
    std::vector<TableRow> rows{{1, {}}};
    for (size_t number = 0; const std::string& line : splitLines(content)) {
        ++number;
        if (trimmed(line).empty()) continue;
        nlohmann::json entry = nlohmann::json::parse(line, nullptr, false);
        if (entry.is_string()) entry = {{"text", entry.get<std::string>()}};
        if (!entry.is_object()) throw Error(failure(kBadJsonLine, number));
        TableRow row{number, {}};
        for (const auto& [key, value] : entry.items()) {
            if (rows.size() == 1) rows[0].cells.push_back(key);
        }
        for (const std::string& key : rows[0].cells) {
            const nlohmann::json& value = entry[key];
            row.cells.push_back(value.is_string() ? value.get<std::string>() : (value.is_number() ? value.dump() : ""));
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

std::vector<TextSample> textsInTable(const std::vector<TableRow>& table, bool hasHeadings) {
    if (table.empty()) return {};
    Columns columns = columnsNamed(table[0].cells);
    const auto rows = std::span(table).subspan(hasHeadings || columns.text || columns.label ? 1 : 0);
    if (rows.empty()) return {};
    for (const TableRow& row : rows) {
        if (row.cells.size() > table[0].cells.size() && !row.cells.back().empty())
            throw Error(failure(kUnevenRow, row.line, row.cells.size(), table[0].cells.size()));
    }
    if (!columns.text) columns = columnsByContent(rows, columns);
    if (!columns.text) throw Error(failure(kTextColumnUnclear, joinedFew(table[0].cells)));
    std::vector<TextSample> samples;
    for (const TableRow& row : rows) {
        const auto cell = [&](std::optional<size_t> column) {
            return column ? std::optional(row.cell(*column)) : std::nullopt;
        };
        if (!row.cell(*columns.text).empty())
            samples.push_back({row.line, row.cell(*columns.text), cell(columns.second), cell(columns.label)});
    }
    return samples;
}

}  // namespace

bool isTextFile(const Path& file) { return isOneOf(extensionOf(file), {".txt", ".csv", ".tsv", ".jsonl"}); }

std::vector<TextSample> parseTexts(std::string_view content, const std::string& ending) {
    if (ending == ".jsonl") return textsInTable(rowsOfJsonLines(content), true);
    if (ending != ".txt") return textsInTable(rowsOfTable(content), false);
    std::vector<TextSample> samples;
    for (size_t number = 1; const std::string& line : splitLines(content)) {
        if (!trimmed(line).empty()) samples.push_back({number, std::string(trimmed(line))});
        ++number;
    }
    return samples;
}

}  // namespace equant
