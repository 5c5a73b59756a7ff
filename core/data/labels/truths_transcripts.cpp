#include "core/base/text.h"
#include "core/data/labels/sample_table.h"
#include "core/data/labels/truths.h"

namespace equant {
namespace {

constexpr Message kTranscriptColumn{"label-column", "It is not clear which column of line %1 holds the text.",
                                    "Give that column the heading 'text'."};

/// Without a heading, the text is all that follows the name.
std::string unheadedText(const TableRow& row, const SampleTable& read, const std::string& line) {
    const char delimiter = read.table.delimiter;
    // LJSpeech gives two spellings, of which the last is the spoken one.
    if (delimiter == '|' && row.cells.size() > 2) return row.cells.back();
    if (row.filledCells() <= 2) {
        const auto text = std::ranges::find_if(
            row.cells, [&](const std::string& cell) { return !cell.empty() && &cell != &row.cells[read.fileColumn]; });
        return text == row.cells.end() ? "" : *text;
    }
    if (delimiter == '\t' || read.fileColumn > 0) throw Error(failure(kTranscriptColumn, row.line));
    return line.substr(line.find(delimiter, line.find(row.cells[0]) + row.cells[0].size()) + 1);
}

}  // namespace

Truths parseTranscripts(std::string_view text, const Names& samples) {
    const SampleTable read(text, samples);
    const auto headed = read.columnHeaded({"text", "transcript", "transcription", "sentence", "label", "words"});
    const Names lines = splitLines(text);
    Truths truths{.kind = Truths::Kind::Texts, .findings = read.findings};
    const auto textOf = [&](const TableRow& row) {
        return headed ? row.cell(*headed) : unheadedText(row, read, lines.at(std::min(row.line, lines.size()) - 1));
    };
    for (const TableRow& value : read.valuesOfSamples(textOf)) {
        std::string spoken;
        for (const std::string& character : splitCharacters(composed(value.cells[0])))
            spoken += isOneOf(character, {"\u00A0", "\n", "\r"}) ? " " : character;
        truths.each.push_back({.text = joined(splitWords(spoken), " ")});
    }
    return truths;
}

}  // namespace equant
