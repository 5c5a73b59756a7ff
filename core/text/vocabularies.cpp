#include "core/base/text.h"
#include "core/text/stages.h"

#include <queue>

namespace equant::tokenizing {
namespace {

constexpr Message kNoUnknownToken{"tokenizer-damaged",
                                  "The tokenizer has no token for '%1', and none for what is unknown.",
                                  "Give the tokenizer.json that belongs to the model."};

std::optional<int64_t> idIn(const Vocabulary& vocabulary, const std::string& token) {
    const auto found = vocabulary.ids.find(token);
    return found == vocabulary.ids.end() ? std::nullopt : std::optional(found->second);
}

int64_t unknownFor(const std::string& text, std::optional<int64_t> unknown) {
    if (!unknown) throw Error(failure(kNoUnknownToken, text));
    return *unknown;
}

/// Where each character starts, and the text's end.
std::vector<size_t> boundariesOf(const std::string& text) {
    std::vector<size_t> starts{0};
    for (const std::string& character : splitCharacters(text)) starts.push_back(starts.back() + character.size());
    return starts;
}

/// Returns false, and adds nothing, unless each byte has a token.
bool addBytes(const Vocabulary& vocabulary, const std::string& text, Ids& result) {
    Ids bytes;
    for (const uint8_t byte : text) bytes.push_back(idIn(vocabulary, fmt::format("<0x{:02X}>", byte)).value_or(-1));
    if (contains(bytes, -1)) return false;
    result.insert(result.end(), bytes.begin(), bytes.end());
    return true;
}

struct WordPiece {
    std::string prefix;
    std::optional<int64_t> unknown;
    size_t longestWord;

    void operator()(const Vocabulary& vocabulary, const std::string& word, Ids& result) const {
        const std::vector<size_t> starts = boundariesOf(word);
        Ids pieces;
        size_t first = 0;
        for (size_t last = starts.size() - 1; last > first && starts.size() - 1 <= longestWord;) {
            if (const auto id = idIn(
                    vocabulary, (first > 0 ? prefix : "") + word.substr(starts[first], starts[last] - starts[first]))) {
                pieces.push_back(*id);
                first = std::exchange(last, starts.size() - 1);
            } else {
                --last;
            }
        }
        if (first + 1 < starts.size()) pieces = {unknownFor(word, unknown)};
        result.insert(result.end(), pieces.begin(), pieces.end());
    }
};

class BytePairs {
public:
    BytePairs(const Description& description, const Vocabulary& vocabulary)
        : m_prefix(member<std::string>(description, "continuing_subword_prefix")),
          m_suffix(member<std::string>(description, "end_of_word_suffix")),
          m_unknown(idIn(vocabulary, member<std::string>(description, "unk_token"))),
          m_fusesUnknown(member<bool>(description, "fuse_unk")),
          m_takesBytes(member<bool>(description, "byte_fallback")),
          m_triesWhole(member<bool>(description, "ignore_merges")) {
        if (member<double>(description, "dropout") > 0) refusePart("model", "BPE with dropout");
        for (size_t rank = 0; const Description& merge : description.at("merges")) {
            const std::string line = merge.is_string() ? merge.get<std::string>() : "";
            const std::string left =
                merge.is_string() ? line.substr(0, line.find(' ')) : merge.at(0).get<std::string>();
            const std::string right =
                merge.is_string() ? line.substr(line.find(' ') + 1) : merge.at(1).get<std::string>();
            const auto idOf = [&](const std::string& token) { return unknownFor(token, idIn(vocabulary, token)); };
            m_merges[{idOf(left), idOf(right)}] = {rank++,
                                                   idOf(left + right.substr(std::min(m_prefix.size(), right.size())))};
        }
    }

    void operator()(const Vocabulary& vocabulary, const std::string& word, Ids& result) const {
        if (const auto whole = m_triesWhole ? idIn(vocabulary, word) : std::nullopt) return result.push_back(*whole);
        Ids symbols = symbolsOf(vocabulary, word);
        merge(symbols);
        std::ranges::copy_if(symbols, std::back_inserter(result), [](int64_t id) { return id >= 0; });
    }

private:
    [[nodiscard]] Ids symbolsOf(const Vocabulary& vocabulary, const std::string& word) const {
        const std::vector<std::string> characters = splitCharacters(word);
        Ids symbols;
        bool followsUnknown = false;
        for (size_t i = 0; i < characters.size(); ++i) {
            const std::string token =
                (i > 0 ? m_prefix : "") + characters[i] + (i + 1 == characters.size() ? m_suffix : "");
            const auto id = idIn(vocabulary, token);
            if (id) symbols.push_back(*id);
            const bool isUnknown = !id && !(m_takesBytes && addBytes(vocabulary, token, symbols));
            if (isUnknown && m_unknown && !(m_fusesUnknown && followsUnknown)) symbols.push_back(*m_unknown);
            followsUnknown = isUnknown;
        }
        return symbols;
    }

    /// A symbol that has joined the one before it becomes -1.
    void merge(Ids& symbols) const {
        using Chance = std::pair<size_t, size_t>;  // the merge's rank, and the left symbol's place
        std::priority_queue<Chance, std::vector<Chance>, std::greater<>> chances;
        const auto after = [&](size_t place) {
            ++place;
            while (place < symbols.size() && symbols[place] < 0) ++place;
            return place;
        };
        const auto mergeAt = [&](size_t place) {
            return after(place) < symbols.size() ? m_merges.find({symbols[place], symbols[after(place)]})
                                                 : m_merges.end();
        };
        const auto offer = [&](size_t place) {
            if (const auto found = mergeAt(place); found != m_merges.end()) chances.emplace(found->second.first, place);
        };
        for (size_t place = 0; place < symbols.size(); ++place) offer(place);
        while (!chances.empty()) {
            auto [rank, place] = chances.top();
            chances.pop();
            const auto found = mergeAt(place);
            if (found == m_merges.end() || found->second.first != rank) continue;
            symbols[after(place)] = -1;
            symbols[place] = found->second.second;
            offer(place);
            if (place > 0) --place;
            while (place > 0 && symbols[place] < 0) --place;
            offer(place);
        }
    }

    std::string m_prefix;
    std::string m_suffix;
    std::optional<int64_t> m_unknown;
    bool m_fusesUnknown;
    bool m_takesBytes;
    bool m_triesWhole;
    std::map<std::pair<int64_t, int64_t>, std::pair<size_t, int64_t>> m_merges;  ///< the rank and the result
};

struct Unigram {
    std::vector<double> scores;
    std::optional<int64_t> unknown;
    bool takesBytes = false;
    size_t longestToken = 0;
    double unknownScore = 0;

    struct Path {
        double score = 0;
        size_t from = SIZE_MAX;
        bool isUnknown = false;
    };

    /// The best way to each boundary.
    [[nodiscard]] std::vector<Path> pathsThrough(const Vocabulary& vocabulary, const std::string& word,
                                                 const std::vector<size_t>& starts) const {
        std::vector<Path> best(starts.size());
        for (size_t first = 0; first + 1 < starts.size(); ++first) {
            for (size_t last = first + 1;
                 last < starts.size() && (last == first + 1 || starts[last] - starts[first] <= longestToken); ++last) {
                const auto id = idIn(vocabulary, word.substr(starts[first], starts[last] - starts[first]));
                const double score = best[first].score + (id ? scores[*id] : unknownScore);
                if ((id || last == first + 1) && (best[last].from == SIZE_MAX || score > best[last].score))
                    best[last] = {score, first, !id || id == unknown};
            }
        }
        return best;
    }

    void operator()(const Vocabulary& vocabulary, const std::string& word, Ids& result) const {
        const std::vector<size_t> starts = boundariesOf(word);
        const std::vector<Path> best = pathsThrough(vocabulary, word, starts);
        std::vector<std::string> pieces;
        for (size_t last = starts.size() - 1; last > 0;) {
            size_t first = best[last].from;
            while (best[last].isUnknown && best[first].isUnknown) first = best[first].from;
            pieces.push_back(word.substr(starts[first], starts[last] - starts[first]));
            last = first;
        }
        std::ranges::reverse(pieces);
        for (const std::string& piece : pieces) {
            const auto id = idIn(vocabulary, piece);
            if (id || !(takesBytes && addBytes(vocabulary, piece, result)))
                result.push_back(id ? *id : unknownFor(piece, unknown));
        }
    }
};

Vocabulary unigramVocabulary(const Description& description) {
    constexpr double kUnknownPenalty = 10;
    constexpr size_t kLongestToken = 512;
    Vocabulary vocabulary;
    Unigram model{.takesBytes = member<bool>(description, "byte_fallback")};
    if (const auto unknown = member<int64_t>(description, "unk_id", -1); unknown >= 0) model.unknown = unknown;
    for (const Description& entry : description.at("vocab")) {
        const auto token = entry.at(0).get<std::string>();
        vocabulary.ids[token] = std::ssize(model.scores);
        model.unknownScore =
            std::min(model.unknownScore, model.scores.emplace_back(entry.at(1).get<double>()) - kUnknownPenalty);
        model.longestToken = std::min(std::max(model.longestToken, token.size()), kLongestToken);
    }
    vocabulary.encode = std::move(model);
    return vocabulary;
}

}  // namespace

Vocabulary vocabularyOf(const Description& description) {
    // Old files do not name the type.
    const char* usual = description.contains("merges") ? "BPE" : "WordPiece";
    const auto type = member<std::string>(description, "type", description.at("vocab").is_array() ? "Unigram" : usual);
    if (type == "Unigram") return unigramVocabulary(description);
    if (type != "BPE" && type != "WordPiece") refusePart("model", type);
    Vocabulary vocabulary;
    for (const auto& [token, id] : description.at("vocab").items()) vocabulary.ids[token] = id.get<uint32_t>();
    if (type == "BPE") {
        vocabulary.encode = BytePairs(description, vocabulary);
    } else {
        constexpr size_t kLongestWord = 1000;
        vocabulary.encode =
            WordPiece{member<std::string>(description, "continuing_subword_prefix", "##"),
                      idIn(vocabulary, member<std::string>(description, "unk_token", "[UNK]")),
                      std::min(member<size_t>(description, "max_input_chars_per_word", 100), kLongestWord)};
    }
    return vocabulary;
}

}  // namespace equant::tokenizing
