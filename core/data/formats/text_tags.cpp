#include "core/base/text.h"
#include "core/data/formats/text_forms.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kUntaggedLine{"bad-tagged-line",
                                "The file holds a word and its tag on each line, but line %1 has no tag in column %2.",
                                "Give the word a tag, such as O. An empty line ends a sentence."};
constexpr Message kNoSentenceEnds{"bad-tagged-line", "The sentence from line %1 has more than %2 words.",
                                  "Put an empty line behind each sentence."};

constexpr size_t kLongestSentence = 2000;

bool isTag(const std::string& cell, const TextUse& use) {
    return cell == "O" ||
           (cell.size() > 2 && std::string_view("BIESLU").find(cell[0]) != std::string::npos &&
            (cell[1] == '-' || cell[1] == '_')) ||
           contains(use.tags, cell);
}

/// The lines that hold a word, and those that end a sentence, which have no cells.
std::vector<TableRow> wordLinesOf(std::string_view content, const TextUse& use) {
    std::vector<TableRow> rows;
    for (size_t number = 1; const std::string& line : splitLines(content)) {
        TableRow row{number++, splitWords(line)};
        if (line.find('\t') != std::string::npos && !row.cells.empty()) {
            row.cells = {""};
            for (const char c : trimmed(line))
                c == '\t' ? void(row.cells.emplace_back()) : row.cells.back().push_back(c);
            for (std::string& cell : row.cells) cell = std::string(trimmed(cell));
        }
        const bool isComment =
            line.starts_with('#') && (line.find(" = ") != std::string::npos || !isTag(row.cells.back(), use));
        if (row.cell(0) == "-DOCSTART-") row.cells.clear();
        if (!isComment) rows.push_back(std::move(row));
    }
    return rows;
}

/// The last that holds tags nearly throughout, and more than O. Those before it hold parts of speech and phrases.
std::optional<size_t> tagColumnOf(const std::vector<TableRow>& rows, const TextUse& use) {
    constexpr size_t kMostColumns = 12;
    const auto filled = std::ranges::count_if(rows, [](const TableRow& row) { return !row.cells.empty(); });
    std::optional<size_t> found;
    for (size_t column = 1; column < kMostColumns && filled > 1; ++column) {
        const auto count = [&](const auto& test) {
            return std::ranges::count_if(rows, [&](const TableRow& row) { return test(row.cell(column)); });
        };
        const auto tags = count([&](const std::string& cell) { return isTag(cell, use); });
        // A second level of entities is nearly all O.
        const auto named = tags - count([](const std::string& cell) { return cell == "O"; });
        if (4 * tags > 3 * filled && (!found || 50 * named > filled)) found = column;
    }
    return found;
}

}  // namespace

std::optional<Texts> taggedTextsIn(std::string_view content, const TextUse& use) {
    // Other files show in their first lines.
    if (!tagColumnOf(wordLinesOf(content.substr(0, 1 << 14), use), use)) return {};
    std::vector<TableRow> rows = wordLinesOf(content, use);
    const auto column = tagColumnOf(rows, use);
    if (!column) return {};
    if (isOneOf(plainHeading(rows[0].cell(*column)),
                {"tag", "tags", "label", "labels", "ner", "nertag", "nertags", "entity"}))
        rows[0].cells.clear();
    const bool isNumbered = *column > 1 && std::ranges::all_of(rows, [](const TableRow& row) {
        return row.cells.empty() || parseInteger(row.cells[0]);
    });
    Texts texts;
    bool isWithin = false;
    for (const TableRow& row : rows) {
        if (!std::exchange(isWithin, !row.cells.empty()) && isWithin) texts.samples.push_back({row.line});
        if (!isWithin) continue;
        if (!isTag(row.cell(*column), use)) throw Error(failure(kUntaggedLine, row.line, *column + 1));
        TextSample& sentence = texts.samples.back();
        sentence.words.push_back(row.cells[isNumbered ? 1 : 0]);
        sentence.tags.push_back(row.cells[*column]);
        if (sentence.words.size() > kLongestSentence)
            throw Error(failure(kNoSentenceEnds, sentence.line, kLongestSentence));
    }
    for (TextSample& sentence : texts.samples) sentence.text = joined(sentence.words, " ");
    return texts;
}

}  // namespace equant
