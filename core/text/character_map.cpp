#include "core/base/text.h"
#include "core/text/pattern.h"
#include "core/text/stages.h"

#include <cstring>

namespace equant::tokenizing {
namespace {

std::string fromBase64(std::string_view text) {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    uint32_t bits = 0;
    int count = 0;
    for (const char c : text.substr(0, text.find('='))) {
        bits = bits << 6 | uint32_t(kDigits.find(c) & 63);
        count += 6;
        if (count < 8) continue;
        count -= 8;
        bytes += char(bits >> count);
    }
    return bytes;
}

/// The size of a double-array trie, the trie, and the replacements that its leaves point to, each ended by a zero.
class CharacterMap {
public:
    explicit CharacterMap(const std::string& bytes) {
        uint32_t size = 0;
        if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
        if (size < sizeof size || size > bytes.size() - sizeof size) refusePart("normalizer", "Precompiled");
        m_units.resize(size / sizeof(uint32_t));
        std::memcpy(m_units.data(), &bytes[sizeof size], m_units.size() * sizeof(uint32_t));
        m_replacements = bytes.substr(sizeof size + size);
    }

    std::string operator()(const std::string& text) const {
        static const Pattern kGrapheme(R"(\X)");
        constexpr size_t kLongestLookedUpWhole = 5;
        std::string result;
        for (const auto& [grapheme, matches] : kGrapheme.stretchesOf(text)) {
            if (const auto whole = grapheme.size() <= kLongestLookedUpWhole ? find(grapheme) : std::nullopt) {
                result += *whole;
                continue;
            }
            for (const std::string& character : splitCharacters(grapheme))
                result += find(character).value_or(character);
            requireShortEnough(result.size());
        }
        return result;
    }

private:
    [[nodiscard]] uint32_t unitAt(size_t position) const { return position < m_units.size() ? m_units[position] : 0; }
    static size_t offsetOf(uint32_t unit) { return size_t(unit >> 10) << ((unit & 0x200) >> 6); }

    /// For the shortest start of `text` that has one.
    [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const {
        size_t position = offsetOf(unitAt(0));
        for (const uint8_t byte : text) {
            const uint32_t unit = unitAt(position ^= byte);
            if (byte == 0 || (unit & 0x800000FF) != byte) break;
            position ^= offsetOf(unit);
            const size_t start = unitAt(position) & 0x7FFFFFFF;
            if ((unit & 0x100) != 0 && start < m_replacements.size()) return &m_replacements[start];
        }
        return {};
    }

    std::vector<uint32_t> m_units;
    std::string m_replacements;
};

}  // namespace

Normalizer precompiledNormalizer(std::string_view base64) {
    return base64.empty() ? normalizerOf(nullptr) : CharacterMap(fromBase64(base64));
}

}  // namespace equant::tokenizing
