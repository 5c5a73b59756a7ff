#include "core/base/text.h"
#include "core/tasks/transcripts.h"
#include "core/text/pattern.h"

namespace equant {
namespace {

constexpr Message kNoTokenizerToRead{"no-tokenizer",
                                     "There is no tokenizer.json beside the decoder, so its text cannot be read.",
                                     "Give the model's tokenizer with --tokenizer."};

/// Turns logits into the logarithms of probabilities.
void normalizeLogits(std::span<const float> logits, std::vector<float>& logs) {
    const float highest = std::ranges::max(logits);
    double sum = 0;
    // Smaller terms change no digit of the sum.
    for (const float logit : logits) sum += logit > highest - 30 ? std::exp(logit - highest) : 0;
    logs.resize(logits.size());
    std::ranges::transform(logits, logs.begin(),
                           [shift = highest + float(std::log(sum))](float logit) { return logit - shift; });
}

class LanguageExaminer : public Examiner {
public:
    explicit LanguageExaminer(const Subject& subject) : m_output(subject.outputs()[0]) {
        // Each token is the label of those before it.
        isLabelled = true;
        if (subject.samples.tokenizer() == nullptr) classes = subject.classNames;
        measures = {{Message{"metric-perplexity", "perplexity"}, "", true, true},
                    {Message{"metric-kl", "KL"}, "", true},
                    {Message{"metric-same-token", "same next token"}}};
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        Outcome outcome{.sums = {std::vector<double>(4), std::vector<double>(4)}};
        Both<std::vector<float>> logs;
        forEachStep(one, [&](size_t next, const Both<std::span<const float>>& logits) {
            for (const size_t side : {0, 1}) {
                normalizeLogits(logits[side], logs[side]);
                outcome.sums[side][0] -= logs[side][next];
                outcome.sums[side][2] += pickOf(logits[side]) == pickOf(logits[0]) ? 100 : 0;
                ++outcome.sums[side][3];
            }
            for (size_t i = 0; i < logs[0].size(); ++i)
                outcome.sums[1][1] += logs[0][i] > -30 ? std::exp(logs[0][i]) * (logs[0][i] - logs[1][i]) : 0;
        });
        outcome.damage = outcome.sums[1][1] / std::max(outcome.sums[1][3], 1.0);
        return outcome;
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        Exhibit exhibit = bothPanes();
        exhibit.panes.push_back({kLabelPane.problem});
        forEachStep(one, [&](size_t next, const Both<std::span<const float>>& logits) {
            const Both<size_t> picks{pickOf(logits[0]), pickOf(logits[1])};
            for (const size_t side : {0, 1})
                exhibit.panes[side].text.push_back({spelling(one, picks[side]), markOf(side, picks[0] != picks[1])});
            exhibit.panes[2].text.push_back({spelling(one, next)});
        });
        return exhibit;
    }

protected:
    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        std::vector<double> figures = Examiner::figuresFrom(sums);
        figures[0] = std::exp(figures[0]);
        return figures;
    }

private:
    static size_t pickOf(std::span<const float> logits) { return std::ranges::max_element(logits) - logits.begin(); }

    [[nodiscard]] std::string spelling(const Case& one, size_t token) const {
        return one.samples.tokenizer() != nullptr ? one.samples.tokenizer()->decode(Shape{int64_t(token)})
                                                  : nameOfClass(token) + " ";
    }

    /// Visits each token that follows another, with both models' scores for its place.
    void forEachStep(const Case& one,
                     const std::function<void(size_t, const Both<std::span<const float>>&)>& visit) const {
        const std::vector<int64_t> tokens = one.feed.at(kTokenIds).toIntegers();
        const Both<Tensor> logits{one.results[0].at(m_output).cast(DataType::Float),
                                  one.results[1].at(m_output).cast(DataType::Float)};
        const size_t width = logits[0].shape().back();
        std::vector<int64_t> mask =
            one.feed.contains("attention_mask") ? one.feed.at("attention_mask").toIntegers() : Shape();
        if (mask.size() != tokens.size()) mask.assign(tokens.size(), 1);
        for (size_t i = 0; i + 1 < tokens.size() && (i + 1) * width <= std::min(logits[0].size(), logits[1].size());
             ++i) {
            if (mask[i] != 0 && mask[i + 1] != 0 && size_t(tokens[i + 1]) < width)
                visit(tokens[i + 1],
                      {logits[0].floats().subspan(i * width, width), logits[1].floats().subspan(i * width, width)});
        }
    }

    std::string m_output;
};

/// For a decoder that writes a text of its own, as Whisper and TrOCR do. A line in a picture is judged by its
/// characters.
class WritingExaminer : public TranscriptExaminer {
public:
    explicit WritingExaminer(const Subject& subject)
        : TranscriptExaminer(subject, !subject.samples.areImages()), m_tokenizer(*subject.samples.tokenizer()) {}

protected:
    [[nodiscard]] std::string textIn(const Feed& results) const override {
        return m_tokenizer.decode(results.at(kWrittenTokens).toIntegers());
    }
    [[nodiscard]] std::string comparable(const std::string& text) const override {
        static const Pattern kPunctuation(R"([\p{P}--['’]])");
        return kPunctuation.replaced(lowerCaseLetters(text), " ");
    }

private:
    Tokenizer m_tokenizer;
};

std::unique_ptr<Examiner> languageExaminer(const Subject& subject) {
    if (!subject.results.contains(kWrittenTokens)) return std::make_unique<LanguageExaminer>(subject);
    if (subject.samples.tokenizer() == nullptr) throw Error(failure(kNoTokenizerToRead).in(subject.graph.file));
    return std::make_unique<WritingExaminer>(subject);
}

Suits suitsLanguageModel(const Subject& subject) {
    if (subject.results.contains(kWrittenTokens)) return Suits::Likely;
    const Tensor& logits = subject.results.at(subject.outputs()[0]);
    if (!subject.feed.contains(kTokenIds) || logits.rank() != 3 || !isFloating(logits.type())) return Suits::No;
    const std::vector<int64_t> tokens = subject.feed.at(kTokenIds).toIntegers();
    const size_t width = logits.shape()[2];
    if (tokens.size() < 2 || tokens.size() * width != logits.size() || size_t(std::ranges::max(tokens)) >= width)
        return Suits::No;
    if (!nameMentions(subject.outputs()[0], {"logit"}))
        return subject.options.name == kAutomatic ? Suits::No : Suits::Possibly;
    if (subject.samples.rollout() != nullptr) return Suits::Likely;
    if (followsEncoder(subject.graph)) return Suits::No;
    // A model that fills in masks mostly gives back the token that it was shown.
    const std::vector<float> values = logits.toFloats();
    size_t echoes = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const auto row = std::span(values).subspan(i * width, width);
        echoes += std::ranges::max_element(row) - row.begin() == tokens[i] ? 1 : 0;
    }
    return 3 * echoes < tokens.size() ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task languageModelTask() {
    return {"language-model", Message{"task-language-model", "Language model"}, suitsLanguageModel, languageExaminer};
}

}  // namespace equant
