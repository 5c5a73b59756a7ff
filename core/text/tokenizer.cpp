#include "core/text/tokenizer.h"

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/text/added_tokens.h"
#include "core/text/assembly.h"
#include "core/text/overrides.h"
#include "core/text/pattern.h"
#include "core/text/sentence_piece.h"

#include <numeric>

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

    /// A normalizer keeps no record, so the tokens' spellings are counted off against the word's characters.
    void placeInWord(std::string_view word, size_t start, std::span<PlacedToken> tokens) const {
        constexpr size_t kLongestWord = 1000;
        if (tokens.size() < 2 || word.size() > kLongestWord) return;
        const auto lengthOf = [](const std::string& spelling) {
            return spelling.size() - std::ranges::count(spelling, ' ');
        };
        std::vector<std::pair<size_t, size_t>> owners;  // for each normalized byte, the character that gave it
        for (const std::string& character : splitCharacters(word)) {
            const size_t length = lengthOf(normalize(character));
            // An accent that is dropped belongs to the letter before it.
            if (length == 0 && !owners.empty()) owners.back().second += character.size();
            owners.insert(owners.end(), length, {start, start + character.size()});
            start += character.size();
        }
        std::vector<size_t> lengths;
        for (const PlacedToken& token : tokens)
            lengths.push_back(spellings.contains(token.id) ? lengthOf(spellings.at(token.id)) : 0);
        // What no token spells belongs to the unknown ones.
        const size_t spelled = std::accumulate(lengths.begin(), lengths.end(), size_t(0));
        const auto unknown = size_t(std::ranges::count(lengths, 0));
        if (spelled > owners.size() || (spelled < owners.size() && unknown == 0) || owners.empty()) return;
        for (size_t i = 0, at = 0; i < tokens.size(); ++i) {
            const size_t length = lengths[i] > 0 ? lengths[i] : (owners.size() - spelled) / unknown;
            tokens[i].start = owners[std::min(at, owners.size() - 1)].first;
            at += length;
            tokens[i].end = length > 0 ? owners[at - 1].second : tokens[i].start;
        }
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
    if (file.extension() == ".spm") {
        const std::string vocabulary = readTextFile(file.parent_path() / "vocab.json", kLargestTokenizerFile);
        return blaming(file, [&] {
            return Tokenizer(tokenizing::describeMarian(File::open(file).map().view, vocabulary), settings);
        });
    }
    return blaming(file, [&] { return Tokenizer(readTextFile(file, kLargestTokenizerFile), settings); });
}

Encoding Tokenizer::encode(const std::string& text, const std::optional<std::string>& second,
                           TokenLimits limits) const {
    std::vector<tokenizing::Ids> texts{m_parts->idsOf(text)};
    if (second) texts.push_back(m_parts->idsOf(*second));
    return m_parts->assembly.assemble(std::move(texts), limits);
}

std::vector<PlacedToken> Tokenizer::place(std::string_view text) const {
    static const Pattern kWord(R"(\S+)");
    tokenizing::requireShortEnough(text.size());
    std::vector<PlacedToken> tokens;
    for (const auto& [word, isWord] : kWord.stretchesOf(text)) {
        if (!isWord) continue;
        const size_t start = word.data() - text.data();
        const size_t first = tokens.size();
        for (const int64_t id : m_parts->idsOf((start > 0 ? " " : "") + std::string(word)))
            tokens.push_back({id, start, start + word.size()});
        m_parts->placeInWord(word, start, std::span(tokens).subspan(first));
    }
    return tokens;
}

Encoding Tokenizer::assemble(std::vector<tokenizing::Ids> texts, TokenLimits limits) const {
    return m_parts->assembly.assemble(std::move(texts), limits);
}

std::string Tokenizer::decode(std::span<const int64_t> ids) const {
    std::string bytes;
    for (const int64_t id : ids) bytes += m_parts->spellings.contains(id) ? m_parts->spellings.at(id) : "";
    // A token may end within a character.
    return mendedUtf8(bytes);
}

}  // namespace equant
