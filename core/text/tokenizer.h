#pragma once

#include "core/base/files.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace equant {

struct Encoding {
    std::vector<int64_t> ids;
    std::vector<int64_t> types;
    std::vector<int64_t> mask;  ///< 0 for padding
    bool wasCut = false;
    std::array<size_t, 2> starts{};  ///< where the tokens of the first and the second text begin
};

/// A token, and the bytes of its text that it stands for.
struct PlacedToken {
    int64_t id = 0;
    size_t start = 0;
    size_t end = 0;
};

struct TokenLimits {
    size_t most = 0;          ///< 0 leaves it to the tokenizer's file
    bool isExact = false;     ///< pads to `most`
    bool padsAsFiled = true;  ///< to the fixed length in the tokenizer's file, if it has one
    bool cutsAsFiled = true;  ///< at the length in that file, if it is less than `most`
};

/// What a tokenizer_config.json says, which wins over the tokenizer.json.
struct TokenizerSettings {
    std::optional<bool> cutsLeft;
    std::optional<bool> padsLeft;
    std::string padToken;
    std::optional<bool> lowerCase;  ///< these three for BERT's normalizer
    std::optional<bool> stripsAccents;
    std::optional<bool> spacesIdeographs;
    std::optional<bool> prefixSpace;
    std::optional<std::array<std::string, 2>> around;  ///< the tokens before and after a text; either may be empty
    bool lowersFirst = false;
};

/// Turns texts into a model's token ids, as a tokenizer.json describes. Copies are cheap, and safe across threads.
class Tokenizer {
public:
    /// Throws if the text is damaged, or names a part that is not supported.
    explicit Tokenizer(std::string_view json, const TokenizerSettings& settings = {});
    /// From a tokenizer.json, or from Marian's source.spm with the vocab.json beside it.
    static Tokenizer load(const Path& file, const TokenizerSettings& settings = {});

    [[nodiscard]] Encoding encode(const std::string& text, const std::optional<std::string>& second = {},
                                  TokenLimits limits = {}) const;
    /// Word by word, without special tokens. Tokens that cannot be told apart in their word all stand for the same
    /// part.
    [[nodiscard]] std::vector<PlacedToken> place(std::string_view text) const;
    /// Puts the special tokens around one text's ids, or two.
    [[nodiscard]] Encoding assemble(std::vector<std::vector<int64_t>> texts, TokenLimits limits) const;
    /// For a reader, without the special tokens. A word's first token starts with a space.
    [[nodiscard]] std::string decode(std::span<const int64_t> ids) const;

private:
    struct Parts;
    std::shared_ptr<const Parts> m_parts;
};

}  // namespace equant
