#pragma once

#include "core/tasks/task.h"

namespace equant {

/// How many items must be replaced, put in or left out.
size_t editDistance(const Names& first, const Names& second);

/// Judges a model that writes a text by its error rates in characters and in words.
class TranscriptExaminer : public Examiner {
public:
    /// `byWords` makes the words' rate the one that a goal bounds.
    TranscriptExaminer(const Subject& subject, bool byWords);

    [[nodiscard]] Outcome examine(const Case& one) const override;
    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override;

protected:
    [[nodiscard]] virtual std::string textIn(const Feed& results) const = 0;
    /// Takes from a label or an answer what is not to count.
    [[nodiscard]] virtual std::string comparable(const std::string& text) const { return text; }
    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override;

private:
    bool m_byWords;
};

}  // namespace equant
