#include "core/base/text.h"
#include "core/text/pattern.h"
#include "core/text/stages.h"

namespace equant::tokenizing {
namespace {

constexpr const char* kPunctuation = R"([[\p{P}&&\p{Age=8.0}]\u0021-\u002F\u003A-\u0040\u005B-\u0060\u007B-\u007E])";

/// `behaviour` says what becomes of the matches, in the file's words.
Splitter splitting(Pattern pattern, const std::string& behaviour, bool inverts = false) {
    if (!isOneOf(behaviour, {"Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"}))
        refusePart("pre_tokenizer", behaviour);
    return [pattern = std::move(pattern), behaviour, inverts](const Word& whole) {
        std::vector<Word> words;
        bool lastMatched = false;
        for (const auto& [part, isMatch] : pattern.stretchesOf(whole.text)) {
            const bool matches = isMatch != inverts;
            const bool joins = (behaviour == "MergedWithPrevious" && matches && !lastMatched) ||
                               (behaviour == "MergedWithNext" && !matches && lastMatched) ||
                               (behaviour == "Contiguous" && matches == lastMatched);
            lastMatched = matches;
            if (joins && !words.empty()) {
                words.back().text += part;
            } else if (!matches || behaviour != "Removed") {
                words.push_back({std::string(part), whole.startsText && part.data() == whole.text.data()});
            }
        }
        return words;
    };
}

Splitter oneAfterAnother(std::vector<Splitter> stages) {
    return [stages = std::move(stages)](const Word& whole) {
        std::vector<Word> words{whole};
        for (const Splitter& stage : stages) {
            size_t bytes = 0;
            for (const Word& word : std::exchange(words, {})) {
                for (Word& part : stage(word))
                    requireShortEnough(bytes += words.emplace_back(std::move(part)).text.size());
            }
        }
        return words;
    };
}

Splitter changing(std::function<std::string(const Word&)> change) {
    return
        [change = std::move(change)](const Word& word) { return std::vector<Word>{{change(word), word.startsText}}; };
}

Splitter byteLevel(const Description& description) {
    std::vector<Splitter> stages;
    if (member(description, "add_prefix_space", true))
        stages.push_back(
            changing([](const Word& word) { return word.text.starts_with(' ') ? word.text : ' ' + word.text; }));
    if (member(description, "use_regex", true))
        stages.push_back(splitting(
            Pattern(R"('(?:[stmd]|re|ve|ll)| ?(?:\p{L}+|\p{N}+|[^\s\p{L}\p{N}]+)|\s+(?!\S)|\s+)"), "Isolated"));
    stages.push_back(changing([](const Word& word) {
        std::string spelled;
        for (const uint8_t byte : word.text) spelled += byteSpellings()[byte];
        return spelled;
    }));
    return oneAfterAnother(std::move(stages));
}

Splitter metaspace(const Description& description) {
    const auto mark = member<std::string>(description, "replacement");
    if (splitCharacters(mark).size() != 1) refusePart("pre_tokenizer", "Metaspace");
    const auto scheme = member(description, "add_prefix_space", true)
                            ? member<std::string>(description, "prepend_scheme", "always")
                            : "never";
    std::vector stages{changing([mark, scheme, space = Pattern(" ", true)](const Word& word) {
        const std::string text = space.replaced(word.text, mark);
        const bool prepends = scheme == "always" || (scheme == "first" && word.startsText);
        return prepends && !text.starts_with(mark) ? mark + text : text;
    })};
    if (member(description, "split", true)) stages.push_back(splitting(Pattern(mark, true), "MergedWithNext"));
    return oneAfterAnother(std::move(stages));
}

}  // namespace

const std::array<std::string, 256>& byteSpellings() {
    static const auto spellings = [] {
        std::array<std::string, 256> all;
        int next = 0x100;
        for (int byte = 0; byte < 256; ++byte) {
            const bool isVisible = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
            const int point = isVisible ? byte : next++;
            all[byte] = point < 0x80 ? std::string(1, char(point))
                                     : std::string{char(0xC0 | point >> 6), char(0x80 | (point & 63))};
        }
        return all;
    }();
    return spellings;
}

Splitter splitterOf(const Description& description, int depth) {
    if (description.is_null()) return oneAfterAnother({});
    const auto type = member<std::string>(description, "type");
    if (type == "Sequence" && depth < kDeepestSequence) {
        std::vector<Splitter> stages;
        for (const Description& part : description.at("pretokenizers")) stages.push_back(splitterOf(part, depth + 1));
        return oneAfterAnother(std::move(stages));
    }
    if (type == "ByteLevel") return byteLevel(description);
    if (type == "Metaspace") return metaspace(description);
    if (type == "WhitespaceSplit") return splitting(Pattern(R"(\s+)"), "Removed");
    if (type == "Whitespace") return splitting(Pattern(R"(\w+|[^\w\s]+)"), "Removed", true);
    if (type == "Punctuation")
        return splitting(Pattern(kPunctuation), member<std::string>(description, "behavior", "Isolated"));
    if (type == "BertPreTokenizer")
        return oneAfterAnother({splitting(Pattern(R"(\s+)"), "Removed"), splitting(Pattern(kPunctuation), "Isolated")});
    if (type == "Digits")
        return splitting(Pattern(R"(\p{N})"),
                         member<bool>(description, "individual_digits") ? "Isolated" : "Contiguous");
    if (type != "Split") refusePart("pre_tokenizer", type);
    const Description& pattern = description.at("pattern");
    const bool isLiteral = pattern.contains("String");
    return splitting(Pattern(pattern.at(isLiteral ? "String" : "Regex").get<std::string>(), isLiteral),
                     member<std::string>(description, "behavior"), member<bool>(description, "invert"));
}

}  // namespace equant::tokenizing
