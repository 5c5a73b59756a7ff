#pragma once

#include "core/base/diagnostic.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <unordered_map>

// The stages of a tokenizer, each built from its part of a tokenizer.json.

namespace equant::tokenizing {

/// Unlike our own Json it does not keep the keys' order, which would make a large vocabulary slow to read.
using Description = nlohmann::json;
using Ids = std::vector<int64_t>;

using Normalizer = std::function<std::string(const std::string&)>;
Normalizer normalizerOf(const Description& description, int depth = 0);
/// From the character map of a SentencePiece model.
Normalizer precompiledNormalizer(std::string_view base64);

struct Word {
    std::string text;
    bool startsText = false;
};
using Splitter = std::function<std::vector<Word>(const Word&)>;
Splitter splitterOf(const Description& description, int depth = 0);
/// The character that stands for each byte in a byte-level vocabulary.
const std::array<std::string, 256>& byteSpellings();

struct Vocabulary {
    std::unordered_map<std::string, int64_t> ids;
    std::function<void(const Vocabulary&, const std::string& word, Ids& result)> encode;
};
Vocabulary vocabularyOf(const Description& description);

/// A member that may be missing or null.
template <class T>
T member(const Description& description, const char* key, const T& fallback = {}) {
    const auto found = description.find(key);
    return found == description.end() || found->is_null() ? fallback : found->get<T>();
}

[[noreturn]] void refusePart(std::string_view stage, std::string_view type);

constexpr int kDeepestSequence = 4;
/// A stage may make a text longer, and each further one again.
constexpr size_t kLongestText = 16 << 20;
void requireShortEnough(size_t bytes);

}  // namespace equant::tokenizing
