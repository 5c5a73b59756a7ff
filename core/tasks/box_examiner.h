#pragma once

#include "core/tasks/average_precision.h"
#include "core/tasks/box_guessing.h"
#include "core/tasks/class_matching.h"

namespace equant {

/// Judges a detector by COCO's mAP. One that also gives points or masks has its own way to match them.
class BoxExaminer : public Examiner {
public:
    /// Throws if the outputs have no known layout.
    explicit BoxExaminer(const Subject& subject);

    [[nodiscard]] Outcome examine(const Case& one) const override;
    [[nodiscard]] Scorer scorerOf(std::span<const Outcome> outcomes) const override;
    [[nodiscard]] std::optional<Noise> noiseIn(const Case& one) const override;
    [[nodiscard]] Diagnostics doubtsAbout(double floatFigure) const override;
    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override;

protected:
    /// Without labels, `truth` are some of the float model's boxes.
    [[nodiscard]] virtual Both<MatchedPhoto> match(const Case& one, const Both<Detections>& found,
                                                   std::vector<Box> truth, int64_t order) const;
    /// With the labels' kinds.
    [[nodiscard]] Both<Detections> detect(const Case& one) const;
    /// What turns the labels' x and y into the photo's pixels, also if the photo was resized after it was labelled.
    [[nodiscard]] static std::array<double, 2> labelScale(const Case& one);

private:
    [[nodiscard]] std::vector<Box> truthOf(const Case& one) const;

    BoxLayout m_layout;
    Names m_outputs;
    ClassMatch m_match;
};

/// How many values follow each box's scores; 0 if the subject is no detector.
size_t restWidthOf(const Subject& subject);

/// Whether there are no labels, or ones in which some object has what `test` asks for.
bool labelsAllow(const Subject& subject, const std::function<bool(const Outline&)>& test);

}  // namespace equant
