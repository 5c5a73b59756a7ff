#include "core/base/text.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>

namespace equant {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

std::string_view takeNumber(std::string_view& text) {
    const size_t length = std::ranges::find_if_not(text, isDigit) - text.begin();
    std::string_view digits = text.substr(0, length);
    text.remove_prefix(length);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

}  // namespace

std::string lowerCase(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
    return result;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    for (size_t before = 0; before != text.size();) {
        before = text.size();
        text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
        text = text.substr(0, text.find_last_not_of(blanks) + 1);
        if (text.starts_with(noBreakSpace)) text.remove_prefix(noBreakSpace.size());
        if (text.ends_with(noBreakSpace)) text.remove_suffix(noBreakSpace.size());
    }
    return text;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string> splitLines(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
    }
    return lines;
}

size_t lineAt(std::string_view text, size_t offset) {
    return splitLines(std::string(text.substr(0, offset)) + ".").size();
}

std::vector<std::string> splitWords(std::string_view text) {
    std::vector<std::string> words;
    for (size_t start = 0; (start = text.find_first_not_of(" \t", start)) != std::string_view::npos;) {
        const size_t end = text.find_first_of(" \t", start);
        words.emplace_back(text.substr(start, end - start));
        start = end;
    }
    return words;
}

std::vector<std::string> splitCharacters(std::string_view text) {
    std::vector<std::string> characters;
    for (const char byte : text) {
        if (characters.empty() || (uint8_t(byte) & 0xC0) != 0x80) characters.emplace_back();
        characters.back() += byte;
    }
    return characters;
}

std::vector<std::string> splitList(std::string list) {
    std::ranges::replace(list, ',', ' ');
    return splitWords(list);
}

std::string shellWord(const std::string& word) {
    const auto isPlain = [](char c) {
        return std::isalnum(uint8_t(c)) != 0 || std::string_view("/._-+=:,@").find(c) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

std::optional<double> parseNumber(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? std::optional(value)
                                                                                            : std::nullopt;
}

std::optional<int64_t> parseInteger(std::string_view text) {
    double value = 0;
    const char* last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
    if (error != std::errc() || end != last || value != std::floor(value) || std::abs(value) > 1e15) return {};
    return int64_t(value);
}

std::string closestTo(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string lower = lowerCase(word);
    const auto best = std::ranges::min_element(candidates, {},
                                               [&](const std::string& c) { return editDistance(lower, lowerCase(c)); });
    return best == candidates.end() ? "" : *best;
}

bool naturalLess(std::string_view a, std::string_view b) {
    const bool tieBreak = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) && isDigit(b[0])) {
            const std::string_view x = takeNumber(a);
            const std::string_view y = takeNumber(b);
            if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (a[0] != b[0]) {
            return uint8_t(a[0]) < uint8_t(b[0]);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? tieBreak : a.empty();
}

std::string formatBytes(uint64_t bytes) {
    const auto size = double(bytes);
    if (size < 1e3) return fmt::format("{} B", bytes);
    if (size < 1e6) return fmt::format("{:.1f} kB", size / 1e3);
    return size < 1e9 ? fmt::format("{:.2f} MB", size / 1e6) : fmt::format("{:.2f} GB", size / 1e9);
}

std::string formatDecimal(double value, int decimals) {
    const bool showsAsZero = std::abs(value) < 0.5 * std::pow(10, -decimals);
    return fmt::format("{:.{}f}", showsAsZero ? 0 : value, decimals);
}

std::string formatMilliseconds(double milliseconds) {
    const int decimals = milliseconds > 0 ? std::max(2 - int(std::floor(std::log10(milliseconds))), 0) : 0;
    if (decimals > 0) return formatDecimal(milliseconds, decimals) + " ms";
    return fmt::format("{} ms", fmt::group_digits(std::llround(milliseconds)));
}

std::string joinedFew(std::vector<std::string> names, size_t most) {
    if (names.size() > most) {
        names.resize(most);
        names.emplace_back("…");
    }
    return joined(names);
}

}  // namespace equant
