#pragma once

#include "core/text/stages.h"

namespace equant::tokenizing {

/// Tokens such as [CLS], which are cut out of a text before the rest is split.
struct AddedTokens {
    struct Token {
        std::string text;
        int64_t id = 0;
        bool isSpecial = false;
        bool isNormalized = false;
        bool isWholeWord = false;
        bool stripsLeft = false;
        bool stripsRight = false;
    };
    std::vector<Token> tokens;  ///< the longest first

    AddedTokens(const Description& list, const Normalizer& normalize);

    /// Adds the ids of the tokens of one kind to `ids`, and hands what lies between them to `rest`, in order.
    void cut(const Word& whole, bool normalized, Ids& ids, const std::function<void(const Word&)>& rest) const;

private:
    std::array<bool, 256> m_starts{};
};

}  // namespace equant::tokenizing
