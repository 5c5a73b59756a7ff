#pragma once

#include "core/text/stages.h"
#include "core/text/tokenizer.h"

namespace equant::tokenizing {

/// Cuts one text or two to length, puts the special tokens around them, and pads the result.
class Assembly {
public:
    explicit Assembly(Description& file);
    [[nodiscard]] Encoding assemble(std::vector<Ids> texts, TokenLimits limits) const;

private:
    struct Slot {
        Ids special;
        int64_t type = 0;
        std::optional<size_t> text;
    };

    static std::vector<Slot> readTemplate(const Description& processor, const char* key, size_t lastText);
    void readProcessor(const Description& processor, int depth);
    void truncate(std::vector<Ids>& texts, size_t room) const;
    void pad(Encoding& encoding, size_t length) const;

    std::array<std::vector<Slot>, 2> m_templates{{{{.text = 0}}, {{.text = 0}, {.type = 1, .text = 1}}}};
    size_t m_longest;
    std::string m_strategy;
    bool m_cutsLeft;
    size_t m_padded = 0;
    size_t m_multiple;
    int64_t m_padId;
    int64_t m_padType;
    bool m_padsLeft;
};

}  // namespace equant::tokenizing
