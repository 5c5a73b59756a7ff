#pragma once

#include "core/engine/corpus.h"
#include "core/steps/drafting.h"

namespace equant {

/// Rescaling in float32 leaves 100 dB or more. A pass that stays below this has changed the function.
constexpr double kSameFunctionDb = 60;

/// Tries steps on a document. Each is fitted to some samples, scored on the others, and rolled back unless it helps.
class StepRunner {
public:
    /// While `settled` is false, each trial plans afresh on the fitting samples. Once it is true the plan rests on all
    /// samples and may hold edits, so a trial keeps whatever it does not change.
    StepRunner(Document& document, const Observer& observer, bool settled);

    Verdict run(const Step& step, const Context& context);
    /// Plans once more, on all samples. `saved` replaces what they show of its tensors.
    void settle(const Statistics& saved, const Context& context);
    /// After the plan was changed from outside.
    void forgetScore() { m_score.reset(); }

private:
    struct Trial {
        Document draft;
        PassReport change;
        std::optional<Score> score;
        std::optional<double> floatDb;
    };

    Trial attempt(const Step& step, const Context& context);
    Trial attemptSafely(const Step& step, const Context& context);
    Trial attemptRewrite(const Step& step, Document draft, const Context& context);
    Trial attemptRefinement(const Step& step, const Document& draft, const Context& context);
    [[nodiscard]] bool judgesByLabels(const Step& step, const Trial& trial) const;
    [[nodiscard]] Verdict verdictOn(const Step& step, const Trial& trial) const;
    [[nodiscard]] double neededGainDb(const Step& step, const Trial& trial) const;
    /// Gives a trial that was kept on a settled document what the held-out samples show too.
    void refit(const Step& step, Trial& trial, const Context& context) const;
    [[nodiscard]] FitSamples samplesFor(const Step& step, const Context& context) const;
    [[nodiscard]] Score scoreOf(const Document& draft, const Context& context) const;

    Document& m_document;
    const Observer& m_observer;
    std::shared_ptr<Corpus> m_corpus;
    bool m_settled;
    std::optional<Score> m_score;
    double m_floatDb = kExactDb;  ///< how close the document's float graph still is to the original
};

}  // namespace equant
