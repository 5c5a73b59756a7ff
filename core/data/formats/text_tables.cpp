#include "core/base/text.h"
#include "core/data/formats/text_forms.h"

#include <functional>
#include <map>
#include <span>

namespace equant {
namespace {

using Cells = std::vector<std::string>;

constexpr Message kTextColumnUnclear{"text-column", "It is not clear which of these holds the text: %1.",
                                     "Name that column 'text', a second one 'text_pair', and the labels 'label'."};
constexpr Message kUnevenRow{"uneven-row", "Line %1 has %2 cells, but the first line has %3.",
                             "Put a text that holds the delimiter into double quotes."};
constexpr Message kTitlesPassedOver{"rows-passed-over", "All above line %1 was taken for a title."};
constexpr Message kListInCell{"list-in-cell", "In line %1, a cell holds a list or an object where a text belongs.",
                              "Save the data as lines of JSON."};
constexpr Message kNoTargetColumn{"text-column",
                                  "It is not clear which of these holds the source, and which the target: %1.",
                                  "Name the two 'source' and 'target'."};
constexpr Message kTakenAsPairs{
    "rows-passed-over", "From line %1 on, the first column was read as the source, and the second as the target."};

/// Headings are looked for this far down.
constexpr size_t kMostTitleRows = 16;

struct TextColumns {
    std::optional<size_t> text;
    std::optional<size_t> second;
    std::optional<size_t> label;
    std::optional<size_t> answer;
    std::optional<size_t> target;
    std::optional<size_t> negative;  ///< then `second` is a passage that fits, and this one that does not
    bool isQuery = false;
    bool isPositive = false;
};

TextColumns columnsNamed(const Cells& headings, const TextUse& use = {}) {
    const auto find = [&](std::initializer_list<std::string_view> names,
                          std::optional<size_t> taken = {}) -> std::optional<size_t> {
        for (const std::string_view name : names) {
            for (size_t column = 0; column < headings.size(); ++column) {
                if (plainHeading(headings[column]) == name && column != taken) return column;
            }
        }
        return {};
    };
    if (use.writes) {
        const auto source = find({"source", "sourcetext", "src", "input", "inputtext", "article", "document",
                                  "dialogue", "text", "sentence", "prompt", "question"});
        return {.text = source,
                .target = find({"target", "targettext", "tgt", "reference", "translation", "summary", "highlights",
                                "abstract", "output", "answer", "label"})};
    }
    const auto positive = find({"positive", "pos"});
    const auto query = find({"query", "querytext", "anchor"});
    if (const auto asking =
            query ? query : (positive || find({"passage", "document"}) ? find({"question"}) : std::nullopt);
        asking && !find({"answer", "answers"})) {
        const auto passage =
            positive ? positive
                     : find({"passage", "passagetext", "document", "doc", "text", "context", "content", "sentence"});
        if (passage)
            return {asking,
                    passage,
                    find({"label", "relevance", "relevant", "isselected", "score", "labels"}),
                    {},
                    {},
                    find({"negative", "neg"}),
                    true,
                    positive.has_value()};
    }
    TextColumns columns{find({"text", "sentence1", "text1", "texta", "question1", "premise", "question", "query",
                              "sentence", "review", "content", "prompt", "tokens"})};
    columns.second =
        find({"textpair", "sentence2", "text2", "textb", "question2", "hypothesis", "sentence", "context", "passage"},
             columns.text);
    columns.label = find({"label", "labels", "class", "target", "sentiment", "category", "nertags"});
    if (find({"question"}) && find({"context"}))
        columns = {find({"question"}), find({"context"}), columns.label, find({"answers", "answer", "answertext"})};
    return columns;
}

/// Without known headings, the one column of words is the text, and a column of class numbers holds the labels.
TextColumns columnsByContent(std::span<const TableRow> rows, TextColumns columns) {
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
std::optional<size_t> headingRowOf(const std::vector<TableRow>& rows, const TextUse& use) {
    size_t widestTitle = 0;
    for (size_t row = 0; row < std::min(rows.size(), kMostTitleRows); ++row) {
        const TextColumns columns = columnsNamed(rows[row].cells, use);
        if ((columns.text && (columns.label || columns.second || columns.target)) ||
            ((columns.text || columns.label) && rows[row].filledCells() > widestTitle))
            return row;
        widestTitle = std::max(widestTitle, rows[row].filledCells());
    }
    return {};
}

size_t fitnessForTexts(const TextUse& use, const Table& table) {
    const auto heading = headingRowOf(table.rows, use);
    if (heading && table.rows[*heading].cells.size() > 1) return SIZE_MAX;
    const auto [width, rows] = commonestOf(table.rows, [](const TableRow& row) { return row.cells.size(); });
    return width > 1 && !heading ? rows : 0;
}

/// A spreadsheet or pandas writes a list as one cell.
void requireNoList(const std::optional<std::string>& cell, size_t line) {
    const auto isList = [&](std::string_view start) {
        return cell && cell->starts_with(start) && (cell->ends_with(']') || cell->ends_with('}'));
    };
    if (std::ranges::any_of(std::array{"['", "[\"", "{'", "{\"", "[{", "[0"}, isList))
        throw Error(failure(kListInCell, line));
}

void addSamples(std::vector<TextSample>& samples, const TableRow& row, const TextColumns& columns) {
    const auto cell = [&](std::optional<size_t> column) {
        return column ? std::optional(row.cell(*column)) : std::nullopt;
    };
    TextSample sample{row.line,
                      row.cell(columns.text.value()),
                      cell(columns.second),
                      cell(columns.label),
                      columns.isQuery,
                      cell(columns.target)};
    for (const auto column : {columns.label, columns.answer, columns.negative}) requireNoList(cell(column), row.line);
    if (columns.answer) sample.answers = row.cell(*columns.answer).empty() ? Cells() : Cells{row.cell(*columns.answer)};
    if (columns.isPositive && !sample.label) sample.label = "1";
    samples.push_back(sample);
    if (cell(columns.negative).value_or("").empty()) return;
    sample.second = cell(columns.negative);
    sample.label = "0";
    samples.push_back(sample);
}

/// A language's code or name, as in "en" or "de_DE".
bool couldNameLanguage(const std::string& cell) {
    return cell.size() <= 10 &&
           cell.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == std::string::npos;
}

/// Two columns without known headings, for a model that writes.
Texts pairsIn(std::span<const TableRow> rows) {
    if (rows.size() > 1 && std::ranges::all_of(rows[0].cells, couldNameLanguage)) rows = rows.subspan(1);
    Texts texts{.findings = {note(kTakenAsPairs, rows[0].line)}};
    for (const TableRow& row : rows) addSamples(texts.samples, row, {.text = 0, .target = 1});
    return texts;
}

}  // namespace

std::vector<TextSample> samplesInRecord(const Cells& headings, const TableRow& row, const TextUse& use) {
    TextColumns columns = columnsNamed(headings, use);
    if (!columns.text) columns = columnsByContent({&row, 1}, columns);
    if (use.writes && !columns.text) throw Error(failure(kNoTargetColumn, joinedFew(headings)));
    std::vector<TextSample> samples;
    if (columns.text) addSamples(samples, row, columns);
    return samples;
}

Texts textsInTable(std::string_view content, const TextUse& use) {
    const std::vector<TableRow> table = readTable(content, "\t;,", std::bind_front(fitnessForTexts, use)).rows;
    if (table.empty()) return {};
    const auto heading = headingRowOf(table, use);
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
    if (use.writes && !heading && usual == 2) return pairsIn(rows);
    TextColumns columns = heading ? columnsNamed(first->cells, use) : TextColumns();
    if (!columns.text) columns = columnsByContent(rows, columns);
    if (!columns.text) throw Error(failure(use.writes ? kNoTargetColumn : kTextColumnUnclear, joinedFew(first->cells)));
    Texts texts;
    if (first != table.begin()) texts.findings.push_back(note(kTitlesPassedOver, first->line));
    for (const TableRow& row : rows) addSamples(texts.samples, row, columns);
    return texts;
}

}  // namespace equant
