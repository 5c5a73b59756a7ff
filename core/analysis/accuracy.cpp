#include "core/analysis/accuracy.h"

#include "core/analysis/estimates.h"
#include "core/analysis/label_check.h"
#include "core/base/text.h"
#include "core/tasks/recognition.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kOutputMissing{"output-missing", "The second model has no output named '%1'.",
                                 "Compare two models with the same inputs and outputs."};

constexpr size_t kMostChangedShown = 12;
/// Beyond this the float results go to disk, so that memory does not grow with the samples.
constexpr uint64_t kReferenceMemory = 16 << 20;

void countClasses(Accuracy& accuracy, const std::vector<SampleChange>& changes) {
    if (changes.empty() ||
        !std::ranges::all_of(changes, [](const SampleChange& c) { return c.floatClass.has_value(); }))
        return;
    const auto percent = [&](auto first, auto second) {
        const auto equal = [&](const SampleChange& change) { return change.*first == change.*second; };
        return 100.0 * double(std::ranges::count_if(changes, equal)) / double(changes.size());
    };
    accuracy.agreement = percent(&SampleChange::floatClass, &SampleChange::quantizedClass);
    if (!changes[0].label) return;
    accuracy.floatTop1 = percent(&SampleChange::floatClass, &SampleChange::label);
    accuracy.top1 = percent(&SampleChange::quantizedClass, &SampleChange::label);
}

OutputError errorOf(const std::string& name, Meaning meaning, std::span<const SampleErrors> samples, size_t output) {
    Difference total;
    for (const SampleErrors& sample : samples) total.merge(sample.outputs[output]);
    OutputError error{name};
    if (total.rows > 0) error.unpairedRows = 100 * total.unpaired / total.rows;
    if (meaning == Meaning::Labels && total.labels > 0) {
        error.agreement = 100 * total.equalLabels / total.labels;
        return error;
    }
    const Deviation& pooled = total.amounts;
    if (pooled.obstacle() != Obstacle::None) {
        error.obstacle = pooled.obstacle();
        return error;
    }
    std::vector<size_t> outliers;
    const Deviation typical = typicalDeviation(samples, output, &outliers);
    error.snrDb = typical.snrDb();
    error.cosine = typical.cosine();
    if (pooled.skipped > 0) error.notFinite = 100 * pooled.skipped / (pooled.skipped + pooled.compared);
    for (const size_t sample : outliers) error.outliers.push_back(samples[sample].change.name);
    if (!outliers.empty()) error.pooledSnrDb = pooled.snrDb();
    return error;
}

/// The outputs, without those that only carry the state.
Names answersOf(const Graph& model, const Samples& samples) {
    Names names = model.outputNames();
    std::erase_if(names, [&](const std::string& name) {
        return samples.rollout() != nullptr && samples.rollout()->carries(name);
    });
    return names;
}

/// One sample's part of a batch's results. A result without a row for each sample goes to the first as a whole.
Feed partOf(const Feed& results, const Feed& other, size_t row, size_t rows) {
    const auto hasRows = [&](const Tensor& tensor) { return tensor.rank() > 0 && size_t(tensor.shape()[0]) == rows; };
    Feed part;
    for (const auto& [name, tensor] : results) {
        if (hasRows(tensor) && other.contains(name) && hasRows(other.at(name))) {
            part[name] = tensor.row(row);
        } else if (row == 0) {
            part[name] = tensor;
        }
    }
    return part;
}

double crossEntropy(std::span<const float> scores, size_t label) {
    // A quantized probability is often exactly 0, and one such sample must not outweigh all others.
    constexpr double kLeastProbability = 1e-6;
    return -std::log(std::fmax(probabilitiesOf(scores)[label], kLeastProbability));
}

}  // namespace

double Accuracy::worstSnrDb() const {
    double worst = kUnmeasured;
    for (const OutputError& output : outputs) {
        if (output.obstacle) return kUnmeasured;
        worst = std::fmin(worst, output.snrDb);
    }
    return worst;
}

std::vector<Figure> Accuracy::figures() const {
    std::vector<Figure> all = task ? task->figures : std::vector<Figure>();
    if (evaluator) all.insert(all.begin(), *evaluator);
    return all;
}

const Figure* Accuracy::goalFigure() const {
    if (evaluator) return &*evaluator;
    return task && task->name != kClassification ? &task->figures.at(0) : nullptr;
}

std::optional<double> Accuracy::drop() const {
    if (const Figure* figure = goalFigure())
        return std::isnan(figure->drop()) || (!evaluator && !labelDoubts.empty()) ? std::nullopt
                                                                                  : std::optional(figure->drop());
    if (top1) return labelDoubts.empty() ? std::optional(*floatTop1 - *top1) : std::nullopt;
    return agreement ? std::optional(100 - *agreement) : std::nullopt;
}

Deviation typicalDeviation(std::span<const SampleErrors> samples, size_t output, std::vector<size_t>* outliers) {
    std::vector<double> energies;
    for (const SampleErrors& sample : samples) energies.push_back(sample.outputs[output].amounts.signal);
    const std::vector<size_t> found = findOutliers(energies);
    Deviation all;
    Deviation others;
    for (size_t i = 0; i < samples.size(); ++i) {
        all.merge(samples[i].outputs[output].amounts);
        if (!contains(found, i)) others.merge(samples[i].outputs[output].amounts);
    }
    if (outliers != nullptr) *outliers = found;
    return others.snrDb() < all.snrDb() ? others : all;
}

Reference::Reference(const Graph& floatModel, Samples samples, std::shared_ptr<const Examiner> examiner)
    : m_comparer(floatModel, answersOf(floatModel, samples)),
      m_classes((examiner && examiner->task != kClassification) || samples.rollout() != nullptr
                    ? ClassOutput()
                    : ClassOutput::of(floatModel, samples.hasLabels() || examiner)),
      m_stored(m_comparer.names()),
      m_samples(std::move(samples)),
      m_examiner(std::move(examiner)),
      m_results(m_samples.batchCount(), kReferenceMemory) {
    m_stored.emplace_back(kWrittenTokens);
}

Reference::Reference(const Graph& floatModel, const Names& tensors, Samples samples)
    : Reference(floatModel, std::move(samples)) {
    m_comparer = Comparer(floatModel, tensors, true);
    const Dataflow flow(floatModel);
    for (const ValueInfo& choice : flow.choices()) m_choices.push_back(choice.name);
    m_stored = tensors;
    std::ranges::copy(m_choices, std::back_inserter(m_stored));
}

void Reference::fill(const Session& floatModel, const Context& context) {
    m_samples.forEachBatch(context, [&](const Batch& batch, size_t index, size_t) {
        put(index, m_samples.run(floatModel, batch.feed, true, context.stop));
    });
}

void Reference::put(size_t batch, const Feed& results) {
    // Small results that stay where the runtime put them keep its large blocks from being reused.
    Feed copies;
    for (const auto& [name, tensor] : results) {
        if (contains(m_stored, name))
            copies[name] = Tensor(tensor.type(), tensor.shape(), Bytes::of(std::string(tensor.bytes().view)));
    }
    m_results.put(batch, copies);
}

std::vector<SampleErrors> Reference::errorsIn(const Batch& batch, const Feed& expected, const Feed& got) const {
    const std::vector<int64_t> before = m_classes.classesIn(expected);
    const std::vector<int64_t> after = m_classes.classesIn(got);
    const size_t rows = m_samples.batchSize();
    const Names names = m_comparer.names();
    const size_t shown = contains(names, m_classes.name) ? std::ranges::find(names, m_classes.name) - names.begin() : 0;
    std::vector<SampleErrors> errors;
    for (size_t row = 0; row < batch.samples.size(); ++row) {
        const size_t position = batch.samples[row];
        SampleErrors& sample = errors.emplace_back(SampleErrors{
            rows == 1 ? m_comparer.compare(expected, got)
                      : m_comparer.compare(partOf(expected, got, row, rows), partOf(got, expected, row, rows))});
        sample.change = {m_samples.name(position), position, sample.outputs.at(shown).amounts.snrDb()};
        if (m_samples.hasLabels()) sample.change.label = m_samples.label(position);
        if (m_examiner)
            sample.outcome = m_examiner->examine({m_samples,
                                                  position,
                                                  rowOfBatch(batch.feed, row, rows),
                                                  {rowOfBatch(expected, row, rows), rowOfBatch(got, row, rows)}});
        // Where the float model gives NaN, there is no class to keep.
        if (row >= before.size() || row >= after.size() || before[row] < 0) continue;
        sample.change.floatClass = before[row];
        sample.change.quantizedClass = after[row];
        if (m_classes.isPicked) continue;
        sample.classes = expected.at(m_classes.name).size() / before.size();
        const std::vector<float> exact = expected.at(m_classes.name).toFloats();
        const std::vector<float> scores = got.at(m_classes.name).toFloats();
        if (scores.size() != sample.classes * before.size()) continue;
        const auto own = std::span(scores).subspan(row * sample.classes, sample.classes);
        if (own.size() > 1) sample.margin = marginOf(std::span(exact).subspan(row * own.size(), own.size()), own);
        if (sample.change.label && size_t(*sample.change.label) < own.size())
            sample.labelLoss = crossEntropy(own, *sample.change.label);
    }
    return errors;
}

std::vector<SampleErrors> Reference::errorsOf(const Session& model, const Context& context) const {
    std::vector<SampleErrors> errors(m_samples.size());
    const Names& provided = model.outputNames();
    for (const std::string& name : m_comparer.names()) {
        if (!contains(provided, name)) throw Error(failure(kOutputMissing, name));
    }
    m_samples.forEachBatch(context, [&](const Batch& batch, size_t index, size_t) {
        Feed feed = m_results.get(index, m_choices);
        feed.insert(batch.feed.begin(), batch.feed.end());
        for (SampleErrors& sample :
             errorsIn(batch, m_results.get(index, m_stored), m_samples.run(model, feed, false, context.stop)))
            errors[sample.change.position] = std::move(sample);
    });
    return errors;
}

std::vector<SampleErrors> Reference::errorsOf(size_t batch, const Feed& results) const {
    return errorsIn(m_samples.batch(batch), m_results.get(batch, m_stored), results);
}

std::vector<Margin> Reference::addTaskResult(Accuracy& accuracy, std::span<const SampleErrors> errors,
                                             std::vector<SampleChange>& changes) const {
    std::vector<Outcome> outcomes;
    for (const SampleErrors& sample : errors) outcomes.push_back(sample.outcome);
    m_examiner->relate(outcomes, m_samples);
    accuracy.task = scoreTask(*m_examiner, outcomes);
    std::ranges::copy(m_examiner->doubtsAbout(accuracy.task->figures[0].ofFloat),
                      std::back_inserter(accuracy.labelDoubts));
    std::vector<Margin> margins;
    for (size_t i = 0; i < outcomes.size(); ++i) {
        if (outcomes[i].margin && std::isfinite(outcomes[i].margin->shift)) margins.push_back(*outcomes[i].margin);
        changes[i].damage =
            std::isnan(outcomes[i].damage) ? std::numeric_limits<double>::infinity() : outcomes[i].damage;
        changes[i].answers = std::move(outcomes[i].answers);
    }
    return margins;
}

Accuracy Reference::accuracyFrom(std::span<const SampleErrors> errors) const {
    Accuracy accuracy{.samples = errors.size()};
    for (const std::string& name : m_comparer.names()) {
        const size_t output = accuracy.outputs.size();
        accuracy.outputs.push_back(errorOf(name, m_comparer.meaning(output), errors, output));
    }
    std::vector<SampleChange> changes;
    Answered answered{.classNames = m_samples.classNames()};
    for (const SampleErrors& sample : errors) {
        changes.push_back(sample.change);
        answered.classes = std::max(answered.classes, sample.classes);
        answered.labels.push_back(sample.change.label.value_or(0));
        answered.picks.push_back(sample.change.floatClass.value_or(0));
    }
    countClasses(accuracy, changes);
    accuracy.hasClasses = accuracy.agreement && m_classes.isCertain;
    if (accuracy.top1) accuracy.labelDoubts = checkLabels(answered);

    std::vector<Margin> margins = m_examiner ? addTaskResult(accuracy, errors, changes) : std::vector<Margin>();
    for (OutputError& output : accuracy.outputs)
        output.isAnswer = m_classes.name.empty() || output.name == m_classes.name;
    addUncertainty(accuracy, errors, m_classes.name, std::move(margins));
    std::ranges::stable_sort(changes, {}, [](const SampleChange& c) {
        return std::tuple(c.floatClass == c.quantizedClass, -c.damage.value_or(0),
                          std::isnan(c.snrDb) ? -kExactDb : c.snrDb);
    });
    changes.resize(std::min(changes.size(), kMostChangedShown));
    accuracy.mostChanged = std::move(changes);
    return accuracy;
}

}  // namespace equant
