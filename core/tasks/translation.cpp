#include "core/base/text.h"
#include "core/data/samples/rollout.h"
#include "core/tasks/text_metrics.h"
#include "core/tasks/transcripts.h"

namespace equant {
namespace {

constexpr Message kWritesOtherwise{
    "accuracy-at-chance", "The float model has a chrF of only %1 on these samples.",
    "Check the direction, and that each source starts as the model expects, as in 'translate English to German: '."};

/// It shows its texts as one that judges transcripts does.
class TranslationExaminer : public TranscriptExaminer {
public:
    explicit TranslationExaminer(const Subject& subject)
        : TranscriptExaminer(subject, true), m_tokenizer(*subject.samples.tokenizer()) {
        measures = {
            {Message{"metric-chrf", "chrF"}}, {Message{"metric-bleu", "BLEU"}}, {Message{"metric-rouge", "ROUGE-L"}}};
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Both<std::string> texts{textIn(one.results[0]), textIn(one.results[1])};
        const std::string& truth = isLabelled ? one.samples.truth(one.position).text : texts[0];
        Outcome outcome{.damage = texts[0] == texts[1] ? 0 : 100 - chrF(countCharacterRuns(texts[1], texts[0]))};
        for (const size_t side : {0, 1}) {
            std::vector<double>& sums = outcome.sums[side] = countCharacterRuns(texts[side], truth);
            std::ranges::copy(countWordRuns(texts[side], truth), std::back_inserter(sums));
            sums.insert(sums.end(), {rougeL(texts[side], truth), 1});
        }
        return outcome;
    }

    [[nodiscard]] Diagnostics doubtsAbout(double floatFigure) const override {
        return isLabelled && floatFigure < 10 ? Diagnostics{warning(kWritesOtherwise, formatDecimal(floatFigure))}
                                              : Diagnostics();
    }

protected:
    [[nodiscard]] std::string textIn(const Feed& results) const override {
        return std::string(trimmed(m_tokenizer.decode(results.at(kWrittenTokens).toIntegers())));
    }

    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        return {chrF(sums.first(kCharacterCounts)), bleu(sums.subspan(kCharacterCounts, kWordCounts)),
                sums[sums.size() - 2] / sums.back()};
    }

private:
    Tokenizer m_tokenizer;
};

}  // namespace

Task translationTask() {
    const auto suits = [](const Subject& subject) {
        if (!subject.results.contains(kWrittenTokens) || subject.samples.tokenizer() == nullptr) return Suits::No;
        return subject.samples.areTexts() ? Suits::Likely : Suits::Possibly;
    };
    return {"translation", Message{"task-translation", "Translation or summary"}, suits,
            [](const Subject& subject) { return std::make_unique<TranslationExaminer>(subject); }};
}

}  // namespace equant
