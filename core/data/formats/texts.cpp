#include "core/data/formats/texts.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/data/formats/text_forms.h"

namespace equant {
namespace {

constexpr Message kRowsWithoutText{"rows-without-text",
                                   "Rows without a text were skipped, %1 in all, in the lines %2."};
constexpr Message kNoTaggedWords{"bad-tagged-line", "No column of it holds tags such as O and B-PER.",
                                 "Write a word and its tag on each line, with an empty line behind each sentence."};

bool endsLikeConll(const std::string& ending) {
    return isOneOf(ending, {".conll", ".conllu", ".iob", ".iob2", ".bio", ".train", ".testa", ".testb"});
}

Texts textsInLines(std::string_view content) {
    Texts texts;
    for (size_t number = 1; const std::string& line : splitLines(content)) {
        if (!trimmed(line).empty()) texts.samples.push_back({number, std::string(trimmed(line))});
        ++number;
    }
    return texts;
}

Texts textsInAnyForm(std::string_view content, const std::string& ending, const TextUse& use) {
    if (ending == ".jsonl" || ending == ".json") return textsInJson(content, use);
    if (auto tagged = ending == ".csv" ? std::nullopt : taggedTextsIn(content, use)) return std::move(*tagged);
    if (endsLikeConll(ending)) throw Error(failure(kNoTaggedWords));
    if (ending != ".txt") return textsInTable(content, use);
    Texts lines = textsInLines(content);
    // Parallel texts often come with a tab between them, and under this ending.
    const auto isPair = [](const TextSample& line) { return std::ranges::count(line.text, '\t') == 1; };
    return use.writes && std::ranges::all_of(lines.samples, isPair) ? textsInTable(content, use) : lines;
}

}  // namespace

bool isTextFile(const Path& file) {
    return isOneOf(extensionOf(file), {".txt", ".csv", ".tsv", ".jsonl", ".json"}) || endsLikeConll(extensionOf(file));
}

Texts parseTexts(std::string_view content, const std::string& ending, const TextUse& use) {
    Texts texts = textsInAnyForm(content, ending, use);
    std::vector<std::string> skipped;
    std::erase_if(texts.samples, [&](const TextSample& sample) {
        const bool lacksPassage = (sample.isQuery || sample.answers) && sample.second == "";
        if (!sample.text.empty() && !lacksPassage) return false;
        skipped.push_back(std::to_string(sample.line));
        return true;
    });
    if (!skipped.empty()) texts.findings.push_back(warning(kRowsWithoutText, skipped.size(), joinedFew(skipped)));
    return texts;
}

}  // namespace equant
