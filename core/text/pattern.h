#pragma once

#include <memory>
#include <string>
#include <vector>

namespace equant {

/// A regular expression over UTF-8. Several threads may use it at once.
class Pattern {
public:
    struct Stretch {
        std::string_view text;
        bool matches = false;
    };

    /// Throws if it is no valid expression.
    explicit Pattern(const std::string& expression, bool isLiteral = false);

    /// The matches and what lies between them, in order. Throws if matching takes unreasonably long.
    [[nodiscard]] std::vector<Stretch> stretchesOf(std::string_view text) const;
    [[nodiscard]] std::string replaced(std::string_view text, std::string_view replacement) const;

private:
    struct Compiled;
    std::shared_ptr<const Compiled> m_compiled;
};

/// Each character by itself, in any script.
std::string lowerCaseLetters(std::string_view text);

}  // namespace equant
