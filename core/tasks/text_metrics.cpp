#include "core/tasks/text_metrics.h"

#include "core/base/text.h"
#include "core/text/pattern.h"

#include <array>
#include <cmath>
#include <cstring>
#include <map>

namespace equant {
namespace {

using Items = std::vector<std::string>;

Items wordsBetweenSpaces(const std::string& text) {
    static const Pattern kSpace(R"(\s+)");
    return splitWords(kSpace.replaced(text, " "));
}

Items answerWords(const std::string& text) {
    static const Pattern kPunctuation(R"([\u0021-\u002F\u003A-\u0040\u005B-\u0060\u007B-\u007E])");
    static const Pattern kArticle(R"(\b(?:a|an|the)\b)");
    return wordsBetweenSpaces(kArticle.replaced(kPunctuation.replaced(lowerCaseLetters(text), ""), " "));
}

std::vector<double> countRuns(const Items& given, const Items& right, size_t longest) {
    std::vector<double> counts;
    for (size_t length = 1; length <= longest; ++length) {
        std::map<Items, std::array<double, 2>> runs;
        for (const size_t side : {0, 1}) {
            const Items& items = side == 0 ? given : right;
            for (size_t i = 0; i + length <= items.size(); ++i) ++runs[{&items[i], &items[i] + length}][side];
        }
        std::array<double, 3> sums{};
        for (const auto& [run, count] : runs)
            sums = {sums[0] + count[0], sums[1] + count[1], sums[2] + std::min(count[0], count[1])};
        counts.insert(counts.end(), sums.begin(), sums.end());
    }
    return counts;
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Puts spaces around one of each two neighbours for which `parts` holds. No character is in two such pairs.
std::string parted(const std::string& text, size_t which, bool (*parts)(char, char)) {
    std::string result;
    for (size_t i = 0; i < text.size(); ++i) {
        if (i + 1 == text.size() || !parts(text[i], text[i + 1])) {
            result += text[i];
            continue;
        }
        result +=
            which == 0 ? std::string{' ', text[i], ' ', text[i + 1]} : std::string{text[i], ' ', text[i + 1], ' '};
        ++i;
    }
    return result;
}

/// The rules of mteval 13a: signs stand alone, but a point or a comma not between digits, and a dash only behind one.
Items bleuWords(std::string text) {
    for (const auto& [from, to] :
         {std::pair("<skipped>", ""), {"-\n", ""}, {"&quot;", "\""}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}}) {
        for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + std::strlen(to)))
            text.replace(at, std::strlen(from), to);
    }
    std::string spaced = " ";
    for (const char c : text + ' ')
        spaced += std::string_view("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~").find(c) != std::string::npos
                      ? std::string{' ', c, ' '}
                      : std::string{c};
    spaced = parted(spaced, 1, [](char a, char b) { return !isDigit(a) && (b == '.' || b == ','); });
    spaced = parted(spaced, 0, [](char a, char b) { return (a == '.' || a == ',') && !isDigit(b); });
    return wordsBetweenSpaces(parted(spaced, 1, [](char a, char b) { return isDigit(a) && b == '-'; }));
}

}  // namespace

AnswerScore scoreAnswer(const std::string& given, const Items& answers) {
    std::vector<Items> right;
    for (const std::string& answer : answers) right.push_back(answerWords(answer));
    std::erase(right, Items());
    if (right.empty()) right.emplace_back();
    const Items words = answerWords(given);
    AnswerScore best;
    for (const Items& one : right) {
        if (one == words) return {100, 100};
        const std::vector<double> counts = countRuns(words, one, 1);
        best.f1 = std::max(best.f1, 200 * counts[2] / (counts[0] + counts[1]));
    }
    return best;
}

std::vector<double> countCharacterRuns(const std::string& given, const std::string& right) {
    const auto charactersOf = [](const std::string& text) {
        return splitCharacters(joined(wordsBetweenSpaces(text), ""));
    };
    std::vector<double> counts = countRuns(charactersOf(given), charactersOf(right), kCharacterCounts / 3);
    // A text is not blamed for runs that are longer than the right one.
    for (size_t at = 0; at < counts.size(); at += 3) counts[at] *= counts[at + 1] > 0 ? 1 : 0;
    return counts;
}

std::vector<double> countWordRuns(const std::string& given, const std::string& right) {
    return countRuns(bleuWords(given), bleuWords(right), kWordCounts / 3);
}

double chrF(std::span<const double> counts) {
    double precision = 0;
    double recall = 0;
    double lengths = 0;
    for (size_t at = 0; at < counts.size(); at += 3) {
        if (counts[at] == 0 || counts[at + 1] == 0) continue;
        precision += counts[at + 2] / counts[at];
        recall += counts[at + 2] / counts[at + 1];
        ++lengths;
    }
    // Recall counts twice.
    return precision + recall > 0 ? 500 * precision * recall / (4 * precision + recall) / lengths : 0;
}

double bleu(std::span<const double> counts) {
    if (counts[2] == 0) return 0;
    double logs = 0;
    double stand = 1;  // for a length without any match, halved each time
    for (size_t at = 0; at < counts.size(); at += 3) {
        if (counts[at] == 0) return 0;
        logs += std::log((counts[at + 2] > 0 ? counts[at + 2] : stand /= 2) / counts[at]);
    }
    return 100 * std::exp(logs / 4 + std::min(1 - counts[1] / counts[0], 0.0));
}

double rougeL(const std::string& given, const std::string& right) {
    static const Pattern kNoWord("[^a-z0-9]+");
    const Items ours = splitWords(kNoWord.replaced(lowerCaseLetters(given), " "));
    const Items theirs = splitWords(kNoWord.replaced(lowerCaseLetters(right), " "));
    std::vector<size_t> common(theirs.size() + 1);
    for (const std::string& word : ours) {
        const std::vector<size_t> before = common;
        for (size_t k = 0; k < theirs.size(); ++k)
            common[k + 1] = word == theirs[k] ? before[k] + 1 : std::max(before[k + 1], common[k]);
    }
    return common.back() > 0 ? 200 * double(common.back()) / double(ours.size() + theirs.size()) : 0;
}

}  // namespace equant
