#include "core/data/formats/texts.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/data/formats/table.h"

namespace equant {
namespace {

constexpr Message kTextColumnUnclear{"text-column", "It is not clear which of these holds the text: %1.",
                                     "Name that column 'text', a second one 'text_pair', and the labels 'label'."};
constexpr Message kBadJsonLine{"bad-json-line", "Line %1 is not a JSON object or a text.",
                               "Write one object on each line, as in {\"text\": \"…\"}."};
constexpr Message kBadMessages{"bad-json-line", "In line %1, 'messages' is no list of objects.",
                               "Give each message a 'role' and a 'content'."};
constexpr Message kNoChatTemplate{
    "no-chat-template", "The messages of a conversation are joined line by line. No chat template is applied.",
    "To calibrate with the template, apply it yourself, and give the result as 'text'."};
constexpr Message kUnevenRow{"uneven-row", "Line %1 has %2 cells, but the first line has %3.",
                             "Put a text that holds the delimiter into double quotes."};

constexpr Message kLineWithoutText{"text-column", "It is not clear which of these keys in line %1 holds the text: %2.",
                                   "Name that key 'text', a second one 'text_pair', and the label 'label'."};
constexpr Message kTitlesPassedOver{"rows-passed-over", "All above line %1 was taken for a title."};
constexpr Message kRowsWithoutText{"rows-without-text",
                                   "Rows without a text were skipped, %1 in all, in the lines %2."};

/// Headings are looked for this far down.
constexpr size_t kMostTitleRows = 16;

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
                if (plainHeading(headings[column]) == name && column != taken) return column;
            }
        }
        return {};
    };
    Columns columns{find({"text", "sentence1", "text1", "texta", "question1", "premise", "question", "query",
                          "sentence", "review", "content", "prompt"})};
    columns.second =
        find({"textpair", "sentence2", "text2", "textb", "question2", "hypothesis", "sentence", "context", "passage"},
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

/// The number of cells that most rows have, and how many rows have it.
std::pair<size_t, size_t> commonestOf(const std::vector<TableRow>& rows, const auto& cellsOf) {
    std::map<size_t, size_t, std::greater<>> counts;
    for (const TableRow& row : rows) ++counts[cellsOf(row)];
    return counts.empty() ? std::pair<size_t, size_t>()
                          : std::pair<size_t, size_t>(
                                *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; }));
}

/// A text that happens to be a heading's word is none: above real headings stand only titles, which are shorter.
std::optional<size_t> headingRowOf(const std::vector<TableRow>& rows) {
    size_t widestTitle = 0;
    for (size_t row = 0; row < std::min(rows.size(), kMostTitleRows); ++row) {
        const Columns columns = columnsNamed(rows[row].cells);
        if ((columns.text && (columns.label || columns.second)) ||
            ((columns.text || columns.label) && rows[row].filledCells() > widestTitle))
            return row;
        widestTitle = std::max(widestTitle, rows[row].filledCells());
    }
    return {};
}

size_t fitnessForTexts(const Table& table) {
    const auto heading = headingRowOf(table.rows);
    if (heading && table.rows[*heading].cells.size() > 1) return SIZE_MAX;
    const auto [width, rows] = commonestOf(table.rows, [](const TableRow& row) { return row.cells.size(); });
    return width > 1 && !heading ? rows : 0;
}

TextSample sampleIn(const TableRow& row, const Columns& columns) {
    const auto cell = [&](std::optional<size_t> column) {
        return column ? std::optional(row.cell(*column)) : std::nullopt;
    };
    return {row.line, row.cell(columns.text.value()), cell(columns.second), cell(columns.label)};
}

Texts textsInTable(std::string_view content) {
    const std::vector<TableRow> table = readTable(content, "\t;,", fitnessForTexts).rows;
    if (table.empty()) return {};
    const auto heading = headingRowOf(table);
    const size_t usual = commonestOf(table, std::mem_fn(&TableRow::filledCells)).first;
    const auto first =
        heading ? table.begin() + ptrdiff_t(*heading)
                : std::ranges::find_if(table, [&](const TableRow& row) { return row.filledCells() > 1 || usual == 1; });
    const std::span rows(heading ? first + 1 : first, table.end());
    if (rows.empty()) return {};
    for (const TableRow& row : rows) {
        if (row.cells.size() > first->cells.size() && !row.cells.back().empty())
            throw Error(failure(kUnevenRow, row.line, row.cells.size(), first->cells.size()));
    }
    Columns columns = heading ? columnsNamed(first->cells) : Columns();
    if (!columns.text) columns = columnsByContent(rows, columns);
    if (!columns.text) throw Error(failure(kTextColumnUnclear, joinedFew(first->cells)));
    Texts texts;
    if (first != table.begin()) texts.findings.push_back(note(kTitlesPassedOver, first->line));
    for (const TableRow& row : rows) texts.samples.push_back(sampleIn(row, columns));
    return texts;
}

/// A message's content is a text, or a list of parts.
std::string textOfMessages(const nlohmann::json& messages, size_t line) {
    Names parts;
    for (const nlohmann::json& message : messages) {
        if (!message.is_object()) throw Error(failure(kBadMessages, line));
        for (const nlohmann::json& part : message.value("content", nlohmann::json())) {
            const nlohmann::json text = part.is_object() ? part.value("text", nlohmann::json()) : part;
            if (text.is_string()) parts.push_back(text);
        }
    }
    return joined(parts, "\n");
}

/// Each line is a table of its own, with its keys as the headings.
Texts textsInJsonLines(std::string_view content) {
    Texts texts;
    for (size_t number = 0; const std::string& line : splitLines(content)) {
        ++number;
        if (trimmed(line).empty()) continue;
        nlohmann::json entry = nlohmann::json::parse(line, nullptr, false);
        if (entry.is_string()) entry = {{"text", entry.get<std::string>()}};
        if (entry.contains("messages") && !entry.contains("text")) {
            entry = {{"text", textOfMessages(entry["messages"], number)}};
            texts.findings = {note(kNoChatTemplate)};
        }
        if (!entry.is_object()) throw Error(failure(kBadJsonLine, number));
        Names keys;
        TableRow row{number, {}};
        for (const auto& [key, value] : entry.items()) {
            keys.push_back(key);
            row.cells.push_back(value.is_string() ? value.get<std::string>() : (value.is_number() ? value.dump() : ""));
        }
        Columns columns = columnsNamed(keys);
        if (!columns.text) columns = columnsByContent({&row, 1}, columns);
        if (!columns.text) throw Error(failure(kLineWithoutText, number, joinedFew(keys)));
        texts.samples.push_back(sampleIn(row, columns));
    }
    return texts;
}

Texts textsInLines(std::string_view content) {
    Texts texts;
    for (size_t number = 1; const std::string& line : splitLines(content)) {
        if (!trimmed(line).empty()) texts.samples.push_back({number, std::string(trimmed(line))});
        ++number;
    }
    return texts;
}

}  // namespace

bool isTextFile(const Path& file) { return isOneOf(extensionOf(file), {".txt", ".csv", ".tsv", ".jsonl"}); }

Texts parseTexts(std::string_view content, const std::string& ending) {
    if (ending == ".txt") return textsInLines(content);
    Texts texts = ending == ".jsonl" ? textsInJsonLines(content) : textsInTable(content);
    Names skipped;
    std::erase_if(texts.samples, [&](const TextSample& sample) {
        if (sample.text.empty()) skipped.push_back(std::to_string(sample.line));
        return sample.text.empty();
    });
    if (!skipped.empty()) texts.findings.push_back(warning(kRowsWithoutText, skipped.size(), joinedFew(skipped)));
    return texts;
}

}  // namespace equant
