#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace equant {

std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// The lines of a text, whichever of the three usual ways they end in.
std::vector<std::string> splitLines(std::string_view text);
/// The number of the line that holds this offset, from 1.
size_t lineAt(std::string_view text, size_t offset);
/// What stands between spaces and tabs.
std::vector<std::string> splitWords(std::string_view text);
/// The words of a list such as "Add, Mul".
std::vector<std::string> splitList(std::string list);
/// Each character of a UTF-8 text.
std::vector<std::string> splitCharacters(std::string_view text);
/// In single quotes, unless a shell reads it as it is.
std::string shellWord(const std::string& word);

/// A finite number, and nothing else.
std::optional<double> parseNumber(std::string_view text);
/// A whole number; "3.0" counts, since spreadsheets write it.
std::optional<int64_t> parseInteger(std::string_view text);

/// The candidate that is fewest edits away from `word`, or "" if there is none.
std::string closestTo(std::string_view word, const std::vector<std::string>& candidates);

/// Orders "img2" before "img10".
bool naturalLess(std::string_view a, std::string_view b);

std::string formatBytes(uint64_t bytes);
std::string formatDecimal(double value, int decimals = 1);
/// Three digits or more, and never an exponent: "0.0412 ms", "1,570 ms".
std::string formatMilliseconds(double milliseconds);
/// The first few names, and "…" for the rest.
std::string joinedFew(std::vector<std::string> names, size_t most = 4);

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, word) != choices.end();
}

bool contains(const auto& range, const auto& value) { return std::ranges::find(range, value) != std::end(range); }

}  // namespace equant
