#include "core/text/pattern.h"

#include "core/base/diagnostic.h"

#include <unicode/locid.h>
#include <unicode/regex.h>

namespace equant {
namespace {

constexpr Message kBadPattern{"tokenizer-unsupported", "The tokenizer's pattern '%1' cannot be used: %2.",
                              "Tokenize the texts yourself, and give them as .npz files."};
/// In ICU's steps of matching, which take about a millisecond each.
constexpr int32_t kMostMatchingSteps = 2000;

icu::UnicodeString wide(std::string_view text) {
    return icu::UnicodeString::fromUTF8({text.data(), int32_t(text.size())});
}

std::string narrow(const icu::UnicodeString& text) {
    std::string bytes;
    text.toUTF8String(bytes);
    return bytes;
}

}  // namespace

struct Pattern::Compiled {
    std::string expression;
    std::unique_ptr<icu::RegexPattern> pattern;
};

Pattern::Pattern(const std::string& expression, bool isLiteral) {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::RegexPattern> pattern(
        icu::RegexPattern::compile(wide(expression), isLiteral ? UREGEX_LITERAL : 0, status));
    if (status > U_ZERO_ERROR) throw Error(failure(kBadPattern, expression, u_errorName(status)));
    m_compiled = std::make_shared<const Compiled>(Compiled{expression, std::move(pattern)});
}

std::vector<Pattern::Stretch> Pattern::stretchesOf(std::string_view text) const {
    if (text.empty()) return {};
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer bytes(utext_openUTF8(nullptr, text.data(), int64_t(text.size()), &status));
    const std::unique_ptr<icu::RegexMatcher> matcher(m_compiled->pattern->matcher(status));
    if (!matcher) throw std::bad_alloc();
    matcher->reset(bytes.getAlias());
    matcher->setTimeLimit(kMostMatchingSteps, status);
    std::vector<Stretch> stretches;
    size_t done = 0;
    while (matcher->find(status) != 0) {
        const auto start = size_t(matcher->start64(status));
        const auto end = size_t(matcher->end64(status));
        if (start >= end || start < done) continue;
        if (start > done) stretches.push_back({text.substr(done, start - done)});
        stretches.push_back({text.substr(start, end - start), true});
        done = end;
    }
    if (status > U_ZERO_ERROR) throw Error(failure(kBadPattern, m_compiled->expression, u_errorName(status)));
    if (done < text.size()) stretches.push_back({text.substr(done)});
    return stretches;
}

std::string Pattern::replaced(std::string_view text, std::string_view replacement) const {
    std::string result;
    for (const auto& [part, matches] : stretchesOf(text)) result += matches ? replacement : part;
    return result;
}

std::string lowerCaseLetters(std::string_view text) {
    // Only the sigma's small form depends on its neighbours.
    return narrow(wide(text).findAndReplace(u"Σ", u"σ").toLower(icu::Locale::getRoot()));
}

}  // namespace equant
