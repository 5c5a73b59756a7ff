#include "core/text/added_tokens.h"

#include "core/text/pattern.h"

namespace equant::tokenizing {
namespace {

/// How many bytes of the text's first or last stretch match.
size_t matchedEnd(const Pattern& pattern, std::string_view text, bool atStart) {
    const std::vector<Pattern::Stretch> stretches = pattern.stretchesOf(text);
    if (stretches.empty()) return 0;
    const Pattern::Stretch& end = atStart ? stretches.front() : stretches.back();
    return end.matches ? end.text.size() : 0;
}

}  // namespace

AddedTokens::AddedTokens(const Description& list, const Normalizer& normalize) {
    for (const Description& entry : list) {
        Token token{entry.at("content").get<std::string>(), entry.at("id").get<uint32_t>(),
                    member<bool>(entry, "special"),         member<bool>(entry, "normalized"),
                    member<bool>(entry, "single_word"),     member<bool>(entry, "lstrip"),
                    member<bool>(entry, "rstrip")};
        if (token.isNormalized) token.text = normalize(token.text);
        if (token.text.empty()) continue;
        m_starts[uint8_t(token.text[0])] = true;
        tokens.push_back(std::move(token));
    }
    std::ranges::stable_sort(tokens, std::greater(), [](const Token& token) { return token.text.size(); });
}

void AddedTokens::cut(const Word& whole, bool normalized, Ids& ids,
                      const std::function<void(const Word&)>& rest) const {
    static const Pattern kLetters(R"(\w+)");
    static const Pattern kSpaces(R"(\s+)");
    const std::string_view text = whole.text;
    size_t done = 0;
    const auto handOver = [&](size_t end) {
        if (end > done) rest({std::string(text.substr(done, end - done)), whole.startsText && done == 0});
    };
    for (size_t at = 0; at < text.size(); ++at) {
        const auto standsHere = [&](const Token& token) {
            return token.isNormalized == normalized && text.substr(at).starts_with(token.text);
        };
        const auto token = m_starts[uint8_t(text[at])] ? std::ranges::find_if(tokens, standsHere) : tokens.end();
        if (token == tokens.end()) continue;
        const size_t start = std::exchange(at, at + token->text.size() - 1);
        const std::string_view after = text.substr(at + 1);
        if (token->isWholeWord &&
            matchedEnd(kLetters, text.substr(0, start), false) + matchedEnd(kLetters, after, true) > 0)
            continue;
        handOver(start - (token->stripsLeft ? matchedEnd(kSpaces, text.substr(0, start), false) : 0));
        ids.push_back(token->id);
        done = at + 1 + (token->stripsRight ? matchedEnd(kSpaces, after, true) : 0);
    }
    handOver(text.size());
}

}  // namespace equant::tokenizing
