#include "core/text/tokenizer.h"

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/text/added_tokens.h"
#include "core/text/assembly.h"
#include "core/text/overrides.h"

namespace equant {
namespace {

using tokenizing::Description;

constexpr Message kPartUnsupported{"tokenizer-unsupported", "The tokenizer's %1 '%2' is not supported.",
                                   "Tokenize the texts yourself, and give them as .npz files."};
constexpr Message kTokenizerDamaged{"tokenizer-damaged", "This is no valid tokenizer.json: %1",
                                    "Save the tokenizer again, with save_pretrained."};
constexpr Message kTextTooLong{"text-too-long", "A text is longer than %1 while it is tokenized.",
                               "Split it into shorter ones."};
constexpr uint64_t kLargestTokenizerFile = 128 << 20;

bool holdsType(const Description& stage, const char* list, const std::string& type) {
    const auto isIt = [&](const Description& part) {
        return part.is_object() && tokenizing::member<std::string>(part, "type") == type;
    };
    return isIt(stage) || (stage.contains(list) && std::ranges::any_of(stage.at(list), isIt));
}

}  // namespace

void tokenizing::refusePart(std::string_view stage, std::string_view type) {
    throw Error(failure(kPartUnsupported, stage, type));
}

void tokenizing::requireShortEnough(size_t bytes) {
    if (bytes > kLongestText) throw Error(failure(kTextTooLong, formatBytes(kLongestText)));
}

struct Tokenizer::Parts {
    tokenizing::Normalizer normalize;
    tokenizing::Splitter split;
    tokenizing::Vocabulary vocabulary;
    tokenizing::AddedTokens added;
    tokenizing::Assembly assembly;
    std::unordered_map<int64_t, std::string> spellings;

    explicit Parts(Description& file)
        : normalize(tokenizing::normalizerOf(file["normalizer"])),
          split(tokenizing::splitterOf(file["pre_tokenizer"])),
          vocabulary(tokenizing::vocabularyOf(file.at("model"))),
          added(file["added_tokens"], normalize),
          assembly(file) {
        std::unordered_map<std::string, char> bytes;
        for (int byte = 0; byte < 256 && holdsType(file["pre_tokenizer"], "pretokenizers", "ByteLevel"); ++byte)
            bytes[tokenizing::byteSpellings()[byte]] = char(byte);
        const auto prefix = tokenizing::member<std::string>(file["model"], "continuing_subword_prefix");
        for (const auto& [token, id] : vocabulary.ids) {
            std::string& spelling = spellings[id] = prefix.empty() || token.starts_with(prefix) ? "" : " ";
            for (const std::string& character :
                 splitCharacters(token.substr(token.starts_with(prefix) ? prefix.size() : 0))) {
                if (bytes.contains(character)) {
                    spelling += bytes.at(character);
                } else {
                    spelling += character == "▁" ? " " : character;
                }
            }
        }
        for (const auto& token : added.tokens) spellings[token.id] = token.isSpecial ? "" : token.text;
    }

    [[nodiscard]] tokenizing::Ids idsOf(const std::string& text) const {
        tokenizing::requireShortEnough(text.size());
        tokenizing::Ids ids;
        added.cut({text, true}, false, ids, [&](const tokenizing::Word& raw) {
            added.cut({normalize(raw.text), raw.startsText}, true, ids, [&](const tokenizing::Word& plain) {
                for (const tokenizing::Word& word : split(plain)) vocabulary.encode(vocabulary, word.text, ids);
            });
        });
        return ids;
    }
};

Tokenizer::Tokenizer(std::string_view json, const TokenizerSettings& settings) try {
    Description file = Description::parse(json);
    tokenizing::applySettings(file, settings);
    m_parts = std::make_shared<const Parts>(file);
} catch (const Description::exception& error) {
    throw Error(failure(kTokenizerDamaged, error.what()));
}

Tokenizer Tokenizer::load(const Path& file, const TokenizerSettings& settings) {
    return blaming(file, [&] { return Tokenizer(readTextFile(file, kLargestTokenizerFile), settings); });
}

Encoding Tokenizer::encode(const std::string& text, const std::optional<std::string>& second,
                           TokenLimits limits) const {
    std::vector<tokenizing::Ids> texts{m_parts->idsOf(text)};
    if (second) texts.push_back(m_parts->idsOf(*second));
    return m_parts->assembly.assemble(std::move(texts), limits);
}

std::string Tokenizer::decode(std::span<const int64_t> ids) const {
    std::string bytes;
    for (const int64_t id : ids) bytes += m_parts->spellings.contains(id) ? m_parts->spellings.at(id) : "";
    // A token may end within a character.
    return mendedUtf8(bytes);
}

}  // namespace equant
