#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/text/pattern.h"
#include "core/text/stages.h"

namespace equant::tokenizing {
namespace {

Normalizer inTurn(std::vector<Normalizer> stages) {
    return [stages = std::move(stages)](std::string text) {
        for (const Normalizer& stage : stages) requireShortEnough((text = stage(text)).size());
        return text;
    };
}

Normalizer replacing(Pattern pattern, std::string replacement) {
    return [pattern = std::move(pattern), replacement = std::move(replacement)](const std::string& text) {
        requireShortEnough(text.size() * replacement.size());
        return pattern.replaced(text, replacement);
    };
}

Normalizer toForm(const std::string& form) {
    return [form](const std::string& text) { return inNormalForm(text, form); };
}

std::string withSpacedIdeographs(const std::string& text) {
    static const Pattern kIdeograph(
        R"([\u4E00-\u9FFF\u3400-\u4DBF\uF900-\uFAFF\U00020000-\U0002A6DF\U0002A700-\U0002B81F\U0002B920-\U0002CEAF\U0002F800-\U0002FA1F])");
    std::string spaced;
    for (const auto& [part, matches] : kIdeograph.stretchesOf(text))
        spaced += matches ? fmt::format(" {} ", part) : std::string(part);
    return spaced;
}

// The library that defines the format knows the categories of Unicode 8 only.
Normalizer bertNormalizer(const Description& description) {
    std::vector<Normalizer> stages;
    if (member(description, "clean_text", true)) {
        stages.push_back(replacing(Pattern(R"([[[\p{Cc}\p{Cf}\p{Co}\uFFFD]&&\p{Age=8.0}]--[\t\n\r]])"), ""));
        stages.push_back(replacing(Pattern(R"(\p{White_Space})"), " "));
    }
    if (member(description, "handle_chinese_chars", true)) stages.emplace_back(withSpacedIdeographs);
    const bool lowers = member(description, "lowercase", true);
    if (member(description, "strip_accents", lowers))
        stages.insert(stages.end(), {toForm("NFD"), replacing(Pattern(R"([\p{Mn}&&\p{Age=8.0}])"), "")});
    if (lowers) stages.emplace_back(lowerCaseLetters);
    return inTurn(std::move(stages));
}

}  // namespace

Normalizer normalizerOf(const Description& description, int depth) {
    if (description.is_null()) return inTurn({});
    const auto type = member<std::string>(description, "type");
    if (type == "Sequence" && depth < kDeepestSequence) {
        std::vector<Normalizer> stages;
        for (const Description& part : description.at("normalizers")) stages.push_back(normalizerOf(part, depth + 1));
        return inTurn(std::move(stages));
    }
    if (type == "BertNormalizer") return bertNormalizer(description);
    if (isOneOf(type, {"NFC", "NFD", "NFKC", "NFKD"})) return toForm(type);
    if (type == "Lowercase") return lowerCaseLetters;
    if (type == "StripAccents") return replacing(Pattern(R"(\p{M})"), "");
    if (type == "Precompiled") return precompiledNormalizer(member<std::string>(description, "precompiled_charsmap"));
    if (type == "Prepend")
        return [start = member<std::string>(description, "prepend")](const std::string& text) {
            return text.empty() ? text : start + text;
        };
    if (type == "Strip") {
        std::vector<Normalizer> ends;
        if (member(description, "strip_left", true)) ends.push_back(replacing(Pattern(R"(\A\s+)"), ""));
        if (member(description, "strip_right", true)) ends.push_back(replacing(Pattern(R"(\s+\z)"), ""));
        return inTurn(std::move(ends));
    }
    if (type != "Replace") refusePart("normalizer", type);
    const Description& pattern = description.at("pattern");
    const bool isLiteral = pattern.contains("String");
    return replacing(Pattern(pattern.at(isLiteral ? "String" : "Regex").get<std::string>(), isLiteral),
                     member<std::string>(description, "content"));
}

}  // namespace equant::tokenizing
