#include "core/base/text.h"
#include "core/graph/dataflow.h"
#include "core/tasks/transcripts.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kNoVocabulary{
    "no-vocabulary",
    "The model has %1 symbols, but %2 names for them are known, so its text cannot be compared with these transcripts.",
    "Give its characters, one on each line or as a vocab.json, with --class-names."};

std::vector<size_t> picksIn(const Tensor& scores) {
    const std::vector<float> values = scores.toFloats();
    const size_t symbols = scores.shape().back();
    std::vector<size_t> picks;
    for (auto frame = std::span(values); !frame.empty(); frame = frame.subspan(symbols))
        picks.push_back(std::ranges::max_element(frame.first(symbols)) - frame.begin());
    return picks;
}

bool namesBlank(const std::string& name) {
    return isOneOf(lowerCase(name), {"<pad>", "[pad]", "<blank>", "<blk>", "blank"});
}

/// A list may leave out the blank and the space, or a few special tokens at its end.
bool couldName(const Names& names, size_t symbols) {
    return !names.empty() && names.size() <= symbols && names.size() + 2 >= symbols;
}

class CtcExaminer : public TranscriptExaminer {
public:
    explicit CtcExaminer(const Subject& subject) : TranscriptExaminer(subject, false), m_output(subject.outputs()[0]) {
        const Tensor& scores = subject.results.at(m_output);
        const size_t symbols = scores.shape().back();
        const std::vector<size_t> picks = picksIn(scores);
        m_blank = std::ranges::count(picks, symbols - 1) > std::ranges::count(picks, 0) ? symbols - 1 : 0;
        if (!couldName(subject.classNames, symbols)) {
            if (isLabelled || !subject.options.classNames.empty())
                throw Error(failure(kNoVocabulary, symbols, subject.classNames.size()).in(subject.options.classNames));
            // Without names, there are symbols but no words.
            measures.pop_back();
            return;
        }
        classes = subject.classNames;
        if (const auto named = std::ranges::find_if(classes, namesBlank); named != classes.end()) {
            m_blank = named - classes.begin();
        } else if (classes.size() < symbols) {
            classes.resize(symbols - 1, " ");
            classes.emplace(classes.begin() + ptrdiff_t(m_blank));
        }
        classes.resize(symbols);
        const auto hasLetters = [&](char a) {
            return contains(classes, std::string(1, a)) || contains(classes, std::string(1, char(a + 4)));
        };
        m_ignoresCase = hasLetters('a') != hasLetters('A');
    }

protected:
    [[nodiscard]] std::string textIn(const Feed& results) const override {
        std::string text;
        size_t last = m_blank;
        for (const size_t pick : picksIn(results.at(m_output))) {
            if (std::exchange(last, pick) != pick && pick != m_blank) text += spelling(pick);
        }
        return std::string(trimmed(text));
    }

    [[nodiscard]] std::string comparable(const std::string& text) const override {
        return m_ignoresCase ? lowerCase(text) : text;
    }

    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        // A symbol without a name is written as a word.
        std::vector<double> rates = TranscriptExaminer::figuresFrom(sums);
        return classes.empty() ? std::vector{rates[1]} : rates;
    }

private:
    [[nodiscard]] std::string spelling(size_t symbol) const {
        constexpr std::string_view kWordStart = "▁";
        if (classes.empty()) return fmt::format("{} ", symbol);
        const std::string& name = classes.at(symbol);
        if (name == "|" && !contains(classes, " ")) return " ";
        if (isOneOf(name, {"<s>", "</s>"})) return "";
        return name.starts_with(kWordStart) ? " " + name.substr(kWordStart.size()) : name;
    }

    std::string m_output;
    size_t m_blank = 0;
    bool m_ignoresCase = false;
};

Suits suitsCtc(const Subject& subject) {
    const std::string name = subject.outputs()[0];
    const Tensor& scores = subject.results.at(name);
    const Shape& shape = scores.shape();
    if (shape.size() != 3 || !isFloating(scores.type()) || std::min(shape[0], shape[1]) != 1 ||
        shape[0] * shape[1] < 2 || shape[2] < 3 || subject.feed.contains(kTokenIds) ||
        subject.results.contains(kWrittenTokens))
        return Suits::No;
    if (subject.labels() == Truths::Kind::Texts || couldName(subject.classNames, shape[2])) return Suits::Likely;
    if (Dataflow(subject.graph).classScoresIn(name) != ClassScores::Yes)
        return subject.options.name == "ctc" ? Suits::Possibly : Suits::No;
    const std::vector<size_t> picks = picksIn(scores);
    const auto blanks = size_t(std::max(std::ranges::count(picks, 0), std::ranges::count(picks, shape[2] - 1)));
    return shape[2] > 10 && 3 * blanks > picks.size() ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task ctcTask() {
    return {"ctc", Message{"task-ctc", "Text recognition (CTC)"}, suitsCtc,
            [](const Subject& subject) { return std::make_unique<CtcExaminer>(subject); }};
}

}  // namespace equant
