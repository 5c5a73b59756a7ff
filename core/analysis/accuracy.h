#pragma once

#include "core/analysis/comparer.h"
#include "core/data/samples/samples.h"
#include "core/run/feed_store.h"
#include "core/tasks/class_output.h"
#include "core/tasks/task_result.h"

namespace equant {

/// An output of amounts has a signal-to-noise ratio and a cosine, and one of labels an agreement.
struct OutputError {
    std::string name;
    double snrDb = kUnmeasured;
    double cosine = kUnmeasured;
    std::optional<double> agreement;  ///< in percent
    std::optional<Obstacle> obstacle;
    std::optional<double> unpairedRows;  ///< in percent, where the rows were paired first
    std::optional<double> notFinite;     ///< the percentage of the float model's values that were left out as such
    Names outliers;                      ///< the samples that would carry the figure by themselves
    std::optional<double> pooledSnrDb;   ///< with those; `snrDb` is the lower of the figures with and without them
    double snrError = 0;                 ///< one standard error
    bool isAnswer = false;               ///< the task's metric reads it

    void fields(auto& field) {
        field("name", name)("snrDb", snrDb)("cosine", cosine)("agreement", agreement)("unmeasured", obstacle);
        field("unpairedRows", unpairedRows)("notFinite", notFinite)("outliers", outliers)("pooledSnrDb", pooledSnrDb);
        field("snrError", snrError)("isAnswer", isAnswer);
    }
};

struct SampleChange {
    std::string name;
    size_t position = 0;  ///< among the samples that were measured
    double snrDb = 0;
    std::optional<int64_t> label;
    std::optional<int64_t> floatClass;
    std::optional<int64_t> quantizedClass;
    std::optional<double> damage;  ///< in the task's own terms; it only ranks the samples
    Both<Names> answers;           ///< as in Outcome

    void fields(auto& field) {
        field("name", name)("position", position)("snrDb", snrDb)("label", label)("floatClass", floatClass);
        field("quantizedClass", quantizedClass)("damage", damage)("floatAnswers", answers[0])("answers", answers[1]);
    }
};

struct Accuracy {
    size_t samples = 0;
    std::vector<OutputError> outputs;
    std::optional<double> floatTop1;  ///< in percent, where there are labels
    std::optional<double> top1;
    std::optional<double> agreement;  ///< how often both models pick one class, where the first output may have classes
    bool hasClasses = true;           ///< false where only the output's shape suggests that
    Diagnostics labelDoubts;          ///< signs that the labels do not fit the model
    std::vector<SampleChange> mostChanged;
    std::optional<TaskResult> task;       ///< absent where the task is not clear
    std::optional<Figure> evaluator;      ///< the user's own metric
    double dropError = 0;                 ///< one standard error of `drop()`
    std::optional<double> expectedFlips;  ///< the percentage of classes that change, by their margins and the noise

    /// Among the outputs of amounts; kUnmeasured if one of them is, or if there is none.
    [[nodiscard]] double worstSnrDb() const;
    /// The user's own, and then the task's.
    [[nodiscard]] std::vector<Figure> figures() const;
    /// The figure that a goal bounds: the user's own, or else the task's. Null for a classifier, whose figures stand
    /// above.
    [[nodiscard]] const Figure* goalFigure() const;
    /// What that figure has lost. For a classifier, the points of top-1; without labels, the points of agreement,
    /// which bound that loss. Labels in doubt give no figure.
    [[nodiscard]] std::optional<double> drop() const;

    void fields(auto& field) {
        field("samples", samples)("outputs", outputs)("floatTop1", floatTop1)("top1", top1)("agreement", agreement);
        field("hasClasses", hasClasses)("labelDoubts", labelDoubts)("mostChanged", mostChanged);
        field("task", task)("evaluator", evaluator)("dropError", dropError)("expectedFlips", expectedFlips);
    }
};

/// How a model's results for one sample differ from the float model's.
struct SampleErrors {
    std::vector<Difference> outputs;
    SampleChange change;
    size_t classes = 0;               ///< how many scores the float model gave, if it gave scores
    std::optional<double> labelLoss;  ///< the other model's cross-entropy
    Outcome outcome;
    std::optional<Margin> margin;
};

/// The sum over the samples, or over those that are no outliers if that is worse.
Deviation typicalDeviation(std::span<const SampleErrors> samples, size_t output,
                           std::vector<size_t>* outliers = nullptr);

/// A float model's results on some samples, computed once and compared with many quantized ones.
class Reference {
public:
    /// Of the graph's outputs. The results come later, from `fill` or `put`.
    Reference(const Graph& floatModel, Samples samples, std::shared_ptr<const Examiner> examiner = {});
    /// Of any of its tensors. The models that it is compared with take the float model's choices as inputs.
    Reference(const Graph& floatModel, const Names& tensors, Samples samples);

    void fill(const Session& floatModel, const Context& context);
    void put(size_t batch, const Feed& results);

    [[nodiscard]] std::vector<SampleErrors> errorsOf(const Session& model, const Context& context) const;
    /// Of one batch, for which another model has given `results`.
    [[nodiscard]] std::vector<SampleErrors> errorsOf(size_t batch, const Feed& results) const;
    [[nodiscard]] Accuracy accuracyFrom(std::span<const SampleErrors> errors) const;
    [[nodiscard]] Accuracy compare(const Session& model, const Context& context) const {
        return accuracyFrom(errorsOf(model, context));
    }
    [[nodiscard]] const Samples& samples() const { return m_samples; }
    [[nodiscard]] const Examiner* examiner() const { return m_examiner.get(); }

private:
    [[nodiscard]] std::vector<SampleErrors> errorsIn(const Batch& batch, const Feed& expected, const Feed& got) const;

    /// Gives the margins of its decisions.
    std::vector<Margin> addTaskResult(Accuracy& accuracy, std::span<const SampleErrors> errors,
                                      std::vector<SampleChange>& changes) const;

    Comparer m_comparer;
    ClassOutput m_classes;
    Names m_choices;
    Names m_stored;
    Samples m_samples;
    std::shared_ptr<const Examiner> m_examiner;
    FeedStore m_results;
};

}  // namespace equant
