#pragma once

#include "core/analysis/judge.h"
#include "core/document/document.h"
#include "core/tasks/recognition.h"

namespace equant {

constexpr Message kRunningFloat{"running-float", "Running the float model"};

/// The samples of a recipe, and what the float model makes of them. Each part is computed when it is first needed, and
/// shared by all snapshots that use the same data.
class Corpus {
public:
    /// The calibration samples, parted by content hash. With very few, both parts are all of them.
    struct Parts {
        FitSamples fit;
        HeldOutSamples heldOut;
        Samples all;  ///< `fit`, then `heldOut`; only for work that is not judged
        bool overlap = false;

        /// With fewer held-out samples than this, one of them can decide a verdict.
        [[nodiscard]] bool areTooFew() const { return heldOut.size() < 8; }
    };

    /// The document's corpus, which is opened anew if it is missing or its recipe names other data.
    static Corpus& of(Document& document, const Context& context);
    Corpus(const Document& document, const Context& context);
    /// For a part of a model, whose samples come from running the rest.
    Corpus(const Document& document, const Samples& samples);

    /// Single runs of the model; none if the recipe has no data.
    [[nodiscard]] const Samples& calibration() const { return m_calibration; }
    /// As the user gave them: whole texts or recordings, where the model takes those step by step.
    [[nodiscard]] const Samples& given() const { return m_given; }
    /// What is timed: the first run for the first evaluation sample, and after a prompt also a run for one token.
    /// Without samples, made-up values.
    const std::vector<Feed>& timedSteps(const Context& context);
    [[nodiscard]] const Samples& evaluation() const { return m_evaluation; }
    /// The calibration samples, and those kept back.
    [[nodiscard]] size_t samplesChecked() const { return m_checked.size(); }
    [[nodiscard]] size_t samplesRead() const { return m_samplesRead; }
    /// By the samples' content, whatever their files are called.
    [[nodiscard]] SampleOrigin origin(const Context& context) const;
    /// What the user should know about the samples.
    [[nodiscard]] Diagnostics checkData(const Context& context) const;
    /// Reads the samples that only measure, so that a damaged one is refused before the long work.
    void requireSoundEvaluation(const Context& context);
    /// Runs the imported graph beside the source file on the first samples, and warns if they differ.
    Diagnostics checkImport(const Context& context);
    /// Whether its samples come from running the rest of a model, and so from no file.
    [[nodiscard]] bool isDerived() const { return m_source.file.empty(); }

    const Parts& parts(const Context& context);
    /// On the held-out samples.
    const Judge& judge(const Context& context);
    /// The source file, or the imported graph if that file has changed or is too large to hold twice.
    const Session& floatModel();
    /// False for a language model that is too large, and is only ever run one layer at a time.
    [[nodiscard]] bool holdsFloatModel() const;
    /// The source, and its imported form where that differs.
    std::vector<Session> floatModelsToTime(const TimingOptions& timing);
    /// Times a model beside the faster of those.
    Latency latencyOf(const Session& model, const TimingOptions& timing, double seconds, const Context& context);
    /// On the evaluation samples.
    const Reference& reference(const Context& context);
    /// On `parts().all`.
    const Reference& calibrationReference(const Context& context);

    /// The task, as the evaluation samples and their labels show it.
    const Recognition& task(const Context& context);
    /// What a search measures a goal on: the calibration samples, unless only the evaluation samples have the labels
    /// that its metric needs.
    const Reference& goalReference(const Goal& goal, const Context& context);
    /// The user's own metric of the float model and of these files, the model last. Each is asked for only once.
    Figure evaluatorOn(const std::vector<Path>& files, const Context& context);
    double evaluatorOnFloat(const Context& context);
    /// What the float model and `model` make of some of the evaluation samples.
    std::vector<Exhibit> exhibits(const Session& model, const std::vector<SampleChange>& samples,
                                  const Context& context);

    /// Collects statistics of the imported graph on the calibration samples. Where those also measure the accuracy,
    /// the same pass yields the reference.
    void collect(Statistics& statistics, const Names& tensors, const Context& context);

private:
    [[nodiscard]] bool serves(const Document& document) const;
    [[nodiscard]] Samples affordable(const Samples& samples) const;
    std::unique_ptr<Reference> referenceOn(const Samples& samples, std::shared_ptr<const Examiner> examiner,
                                           const Context& context);
    /// Of the worst output, between the source file and `imported` on these batches.
    double importDb(const std::map<size_t, Feed>& imported, const Context& context);

    Recipe m_recipe;
    Backend m_backend;
    uint64_t m_largeModelBytes = 0;
    ModelSource m_source;
    std::shared_ptr<const Graph> m_original;
    bool m_keepsSamplesBack = false;
    bool m_packsWeights = false;
    std::shared_ptr<const ModelDescription> m_description;
    std::optional<ScratchFolder> m_ownTexts;
    size_t m_samplesRead = 0;
    Samples m_checked;  ///< those given, with the ones kept back
    Samples m_given;
    Samples m_calibration;
    std::vector<Feed> m_timedSteps;
    Samples m_evaluation;
    SampleOrigin m_origin = SampleOrigin::CalibrationSamples;

    std::recursive_mutex m_mutex;
    std::optional<Parts> m_parts;
    std::optional<Recognition> m_task;
    std::optional<double> m_floatFigure;
    std::map<std::string, double> m_figures;  ///< the evaluator's, by the hash of the files
    std::optional<Judge> m_judge;
    std::optional<Session> m_floatModel;
    std::map<std::pair<std::string, int>, std::vector<Session>> m_timedFloatModels;  ///< by runtime and threads
    bool m_runsSource = false;
    std::optional<double> m_importDb;
    std::unique_ptr<Reference> m_reference;
    std::unique_ptr<Reference> m_calibrationReference;
};

}  // namespace equant
