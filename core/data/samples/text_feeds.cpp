#include "core/data/samples/text_feeds.h"

#include "core/base/text.h"

#include <utility>

namespace equant::forms {
namespace {

constexpr Message kWordsCut{"words-cut",
                            "%1 words lie beyond the model's most tokens, or give no token. They are not judged."};
constexpr Message kPartlyTagged{"labels-unfit", "Line or entry %1 has no tags or answers, but others do.",
                                "Give them for all, or for none."};
constexpr Message kQuestionTooLong{"text-too-long", "In line or entry %1, the question leaves no room for the context.",
                                   "Shorten it, or allow more tokens."};
constexpr Message kBadRelevance{"labels-unfit", "The label '%2' in line %1 is no relevance.",
                                "Write 0 for a passage that does not fit its query, and 1 or more for one that does."};

/// As Transformers' own evaluation has it.
constexpr size_t kWindowOverlap = 128;

Shape idsOf(std::span<const PlacedToken> tokens) {
    Shape ids;
    for (const PlacedToken& token : tokens) ids.push_back(token.id);
    return ids;
}

/// Collects samples that are tokenized already.
class EncodedSamples {
public:
    EncodedSamples(SampleSource& source, const TextFeeder& feeder) : m_source(source) {
        source.load = [all = m_all, feeder](size_t sample) { return feeder.feedOf(all->at(sample)); };
    }

    Truth& add(std::string name, std::string caption, Encoding encoding) {
        m_source.names.push_back(std::move(name));
        m_source.texts.push_back(std::move(caption));
        Truth& truth = m_source.truths.each.emplace_back();
        truth.places.resize(encoding.ids.size());
        m_all->push_back(std::move(encoding));
        return truth;
    }

private:
    SampleSource& m_source;
    std::shared_ptr<std::vector<Encoding>> m_all = std::make_shared<std::vector<Encoding>>();
};

/// How many tokens are left for one more text.
size_t roomBehind(std::vector<Shape> texts, const TextFeeder& feeder) {
    texts.emplace_back();
    const size_t used =
        feeder.tokenizer.assemble(std::move(texts), {.padsAsFiled = false, .cutsAsFiled = false}).ids.size();
    return feeder.limits.most - std::min(feeder.limits.most, used);
}

TokenLimits asCounted(TokenLimits limits) {
    limits.cutsAsFiled = false;
    return limits;
}

double relevanceOf(const TextSample& text) {
    const std::string label = lowerCase(text.label.value_or(""));
    if (isOneOf(label, {"true", "yes", "relevant"})) return 1;
    if (isOneOf(label, {"false", "no", "irrelevant"})) return 0;
    if (!parseNumber(label)) throw Error(failure(kBadRelevance, text.line, text.label.value_or("")));
    return std::max(*parseNumber(label), 0.0);
}

}  // namespace

void feedTaggedWords(SampleSource& source, const std::vector<TextSample>& texts, const TextFeeder& feeder) {
    const bool isTagged = std::ranges::any_of(texts, [](const TextSample& text) { return !text.tags.empty(); });
    source.truths.kind = isTagged ? Truths::Kind::Tags : Truths::Kind::None;
    EncodedSamples samples(source, feeder);
    const size_t room = roomBehind({}, feeder);
    size_t unjudged = 0;
    for (const TextSample& text : texts) {
        if (isTagged && text.tags.empty()) throw Error(failure(kPartlyTagged, text.line));
        const Names words = text.words.empty() ? splitWords(text.text) : text.words;
        // A word at the start is spelled as any other.
        const std::string spaced = " " + joined(words, " ");
        std::vector<PlacedToken> tokens = feeder.tokenizer.place(spaced);
        tokens.resize(std::min(tokens.size(), room));
        const Encoding encoding = feeder.tokenizer.assemble({idsOf(tokens)}, asCounted(feeder.limits));
        Truth& truth = samples.add(std::to_string(text.line), text.text, encoding);
        truth.text = joined(words, "\n");
        truth.texts = text.tags;
        for (size_t word = 0, start = 1, token = 0; word < words.size(); start += words[word++].size() + 1) {
            while (token < tokens.size() && tokens[token].start < start) ++token;
            if (token < tokens.size() && tokens[token].start < start + words[word].size()) {
                truth.places.at(encoding.starts[0] + token) = {word, word + 1};
            } else {
                ++unjudged;
            }
        }
    }
    if (unjudged > 0 && isTagged) source.findings.push_back(note(kWordsCut, unjudged));
}

void feedQuestions(SampleSource& source, const std::vector<TextSample>& texts, const TextFeeder& feeder) {
    const bool isAnswered =
        std::ranges::any_of(texts, [](const TextSample& text) { return text.answers && !text.answers->empty(); });
    source.truths.kind = isAnswered ? Truths::Kind::Answers : Truths::Kind::None;
    EncodedSamples samples(source, feeder);
    std::optional<std::string> context;
    std::vector<PlacedToken> tokens;
    for (const TextSample& text : texts) {
        if (isAnswered && !text.answers) throw Error(failure(kPartlyTagged, text.line));
        if (text.second != context) tokens = feeder.tokenizer.place((context = text.second).value_or(""));
        const Shape question = idsOf(feeder.tokenizer.place(trimmed(text.text)));
        const size_t room = roomBehind({question}, feeder);
        if (room == 0) throw Error(failure(kQuestionTooLong, text.line));
        const size_t stride = room - std::min(kWindowOverlap, room * 3 / 4);
        for (size_t first = 0; first == 0 || first - stride + room < tokens.size(); first += stride) {
            const auto window = std::span(tokens).subspan(first, std::min(room, tokens.size() - first));
            const Encoding encoding = feeder.tokenizer.assemble({question, idsOf(window)}, asCounted(feeder.limits));
            Truth& truth = samples.add(
                first == 0 ? std::to_string(text.line) : fmt::format("{}.{}", text.line, first / stride + 1), text.text,
                encoding);
            truth.text = context.value_or("");
            truth.texts = text.answers.value_or(Names());
            for (size_t i = 0; i < window.size(); ++i)
                truth.places.at(encoding.starts[1] + i) = {window[i].start, window[i].end};
            source.truths.groups.push_back(hashBytes(text.text + truth.text, text.line));
        }
    }
}

bool areRanked(const std::vector<TextSample>& texts, const Destination& destination) {
    if (!std::ranges::all_of(texts, [](const TextSample& text) { return text.second && !text.answers; })) return false;
    if (destination.embeds) return texts[0].isQuery;
    NameSet queries;
    for (const TextSample& text : texts) queries.insert(text.text);
    return 2 * queries.size() <= texts.size() &&
           (destination.classes == 1 || (destination.classes == 2 && texts[0].isQuery));
}

Truths relevancesOf(std::vector<TextSample>& texts, bool embeds) {
    // A test set often has -1 for every label. For an embedding, a pair without one fits.
    const bool isLabelled = std::ranges::any_of(
        texts, [](const TextSample& text) { return !isOneOf(text.label.value_or(""), {"", "-1"}); });
    NameSet queries;
    for (const TextSample& text : texts) queries.insert(text.text);
    const bool allFit = !isLabelled && embeds && 2 * queries.size() > texts.size();
    Truths truths{isLabelled || allFit ? Truths::Kind::Relevance : Truths::Kind::None};
    for (const TextSample& text : std::exchange(texts, {})) {
        if (embeds && queries.erase(text.text) > 0) {
            texts.push_back({text.line, text.text});
            truths.each.emplace_back();
            truths.groups.push_back(hashBytes(text.text));
        }
        texts.push_back(embeds ? TextSample{text.line, *text.second} : text);
        truths.each.push_back({.text = *text.second, .relevance = isLabelled ? relevanceOf(text) : double(allFit)});
        truths.groups.push_back(hashBytes(text.text));
    }
    return truths;
}

}  // namespace equant::forms
