#include "core/base/json.h"
#include "core/data/sample_finder.h"
#include "core/data/truths.h"

namespace equant {
namespace {

constexpr Message kTranscriptMissing{"label-missing", "It has no text for the sample '%1'.",
                                     "Give each sample a line with its file's name, a tab and its text."};

using TextOfEach = std::vector<std::optional<std::string>>;

/// The text is the column that is headed so, or else all that follows the name.
TextOfEach textsInRows(const std::vector<TableRow>& rows, const SampleFinder& finder, size_t count, char delimiter) {
    std::optional<size_t> headed;
    for (size_t column = 0; !rows.empty() && !finder.find(rows[0].cells[0]) && column < rows[0].cells.size();
         ++column) {
        if (isOneOf(lowerCase(rows[0].cells[column]),
                    {"text", "transcript", "transcription", "sentence", "label", "words"}))
            headed = column;
    }
    TextOfEach texts(count);
    for (const TableRow& row : rows) {
        for (size_t column = 0; column < (headed ? row.cells.size() : 1) && row.cells.size() > 1; ++column) {
            const auto sample = column == headed ? std::nullopt : finder.find(row.cells[column]);
            // LJSpeech gives two spellings, of which the last is the spoken one.
            const Names rest(delimiter == '|' ? row.cells.end() - 1 : row.cells.begin() + 1, row.cells.end());
            if (sample) texts[*sample] = headed ? row.cell(*headed) : joined(rest, delimiter == ',' ? ", " : " ");
        }
    }
    return texts;
}

/// Without quoting, since a transcript's quotation marks are part of it.
std::vector<TableRow> plainRows(std::string_view text, char delimiter) {
    std::vector<TableRow> rows;
    for (const std::string& line : splitLines(text)) {
        TableRow& row = rows.emplace_back();
        for (const char c : normalized(std::string(trimmed(line)))) {
            if (c == delimiter) {
                row.cells.emplace_back();
            } else {
                row.cells.back() += c;
            }
        }
        for (std::string& cell : row.cells) cell = std::string(trimmed(cell));
        if (row.cells.size() == 1) row.cells.emplace_back();
    }
    std::erase_if(rows, [](const TableRow& row) { return row.cells[0].empty(); });
    return rows;
}

}  // namespace

Truths parseTranscripts(std::string_view text, const Names& samples) {
    const SampleFinder finder(samples);
    const auto missingIn = [](const TextOfEach& texts) {
        return std::ranges::count(texts, std::optional<std::string>());
    };
    TextOfEach best(samples.size());
    for (const char delimiter : {'\t', '|', ',', ';', ' '}) {
        if (missingIn(best) == 0) break;
        const bool quotes =
            (delimiter == ',' || delimiter == ';') && text.find(std::string{delimiter, '"'}) != std::string_view::npos;
        TextOfEach texts = textsInRows(quotes ? splitRows(text, delimiter) : plainRows(text, delimiter), finder,
                                       samples.size(), delimiter);
        if (missingIn(texts) < missingIn(best)) best = std::move(texts);
    }
    Truths truths{Truths::Kind::Texts};
    for (size_t i = 0; i < samples.size(); ++i) {
        if (!best[i]) throw Error(failure(kTranscriptMissing, samples[i]));
        truths.each.push_back({.text = joined(splitWords(*best[i]), " ")});
    }
    return truths;
}

}  // namespace equant
