#pragma once

#include "core/analysis/judge.h"
#include "core/pipeline/document.h"

namespace equant {

/// The samples of a recipe, and what the float model makes of them. Each part is computed when it is first needed, and
/// shared by all snapshots that use the same data.
class Corpus {
public:
    /// The calibration samples, parted by content hash. With very few, both parts are all of them.
    struct Parts {
        Samples fit;
        Samples heldOut;
        Samples all;  ///< `fit`, then `heldOut`
        bool overlap = false;
    };

    /// The document's corpus, which is opened anew if it is missing or its recipe names other data.
    static Corpus& of(Document& document, const Context& context);
    Corpus(const Document& document, const Context& context);
    /// For a part of a model, whose samples come from running the rest.
    Corpus(const Document& document, const Samples& samples);

    [[nodiscard]] const Samples& calibration() const { return m_calibration; }
    [[nodiscard]] const Samples& evaluation() const { return m_evaluation; }
    [[nodiscard]] SampleOrigin origin() const { return m_origin; }

    const Parts& parts(const Context& context);
    /// On the held-out samples.
    const Judge& judge(const Context& context);
    /// The source file, or the imported graph if that file has changed or is too large to hold twice.
    const Session& floatModel();
    /// On the evaluation samples.
    const Reference& reference(const Context& context);
    /// On `parts().all`.
    const Reference& calibrationReference(const Context& context);

    /// Collects statistics of the imported graph on the calibration samples. Where those also measure the accuracy,
    /// the same pass yields the reference.
    void collect(Statistics& statistics, const Names& tensors, const Context& context);

private:
    [[nodiscard]] bool serves(const Document& document) const;

    Recipe m_recipe;
    ModelSource m_source;
    std::shared_ptr<const Graph> m_original;
    Samples m_calibration;
    Samples m_evaluation;
    SampleOrigin m_origin = SampleOrigin::CalibrationSamples;

    std::recursive_mutex m_mutex;
    std::optional<Parts> m_parts;
    std::optional<Judge> m_judge;
    std::optional<Session> m_floatModel;
    std::unique_ptr<Reference> m_reference;
    std::optional<Reference> m_calibrationReference;
};

}  // namespace equant
