#pragma once

#include "core/base/files.h"

#include <optional>
#include <span>
#include <vector>

namespace equant {

struct Encoding {
    std::vector<int64_t> ids;
    std::vector<int64_t> types;
    std::vector<int64_t> mask;  ///< 0 for padding
    bool wasCut = false;
};

struct TokenLimits {
    size_t most = 0;          ///< 0 leaves it to the tokenizer's file
    bool isExact = false;     ///< pads to `most`
    bool padsAsFiled = true;  ///< to the fixed length in the tokenizer's file, if it has one
};

/// Turns texts into a model's token ids, as a tokenizer.json describes. Copies are cheap, and safe across threads.
class Tokenizer {
public:
    /// Throws if the text is damaged, or names a part that is not supported.
    explicit Tokenizer(std::string_view json);
    static Tokenizer load(const Path& file);

    [[nodiscard]] Encoding encode(const std::string& text, const std::optional<std::string>& second = {},
                                  TokenLimits limits = {}) const;
    /// For a reader, without the special tokens. A word's first token starts with a space.
    [[nodiscard]] std::string decode(std::span<const int64_t> ids) const;

private:
    struct Parts;
    std::shared_ptr<const Parts> m_parts;
};

}  // namespace equant
