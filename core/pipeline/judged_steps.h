#pragma once

#include "core/pipeline/corpus.h"
#include "core/pipeline/drafting.h"

namespace equant {

/// Tries steps on a document. Each is fitted to some samples, scored on the others, and rolled back unless it helps.
class StepRunner {
public:
    /// While `settled` is false, each trial plans afresh on the fitting samples. Once it is true the plan rests on all
    /// samples and may hold edits, so a trial keeps whatever it does not change.
    StepRunner(Document& document, const Observer& observer, bool settled);

    void run(Step step, const Context& context);
    /// Plans once more, on all samples. `saved` replaces what they show of its tensors.
    void settle(const Statistics& saved, const Context& context);

private:
    struct Trial {
        Document draft;
        PassReport change;
        std::optional<Score> score;
        std::optional<double> floatDb;
    };

    Trial attempt(Step step, const Context& context);
    Trial attemptFloatPass(Document draft, Step step, const Context& context);
    Trial attemptCalibrators(const Document& draft, const Context& context);
    void replan(Document& draft, const PassReport& change, const Context& context);
    /// Gives a trial that was kept on a settled document what the held-out samples show too.
    void refit(Trial& trial, const Context& context) const;
    [[nodiscard]] Samples planningSamples(const Context& context) const;
    [[nodiscard]] Score scoreOf(const Document& draft, const Context& context) const;

    Document& m_document;
    const Observer& m_observer;
    std::shared_ptr<Corpus> m_corpus;
    bool m_settled;
    std::optional<Score> m_score;
    double m_floatDb = 200;  ///< how close the document's float graph still is to the original
};

}  // namespace equant
