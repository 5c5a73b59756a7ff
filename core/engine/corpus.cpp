#include "core/engine/corpus.h"

#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/checkpoint/conversion.h"
#include "core/engine/evaluator.h"
#include "core/engine/language_texts.h"
#include "core/engine/recipe_data.h"
#include "core/graph/model_file.h"

namespace equant {
namespace {

constexpr Message kImportChanged{"import-changed-output",
                                 "Importing the model changed its float output (%1 dB), before any quantization.",
                                 "Export it with opset 13 or later, and please report this as a fault in Equant."};
constexpr Message kNotRepeatable{
    "not-repeatable",
    "The float model gives another result each time it runs, and the figures count that as "
    "an error of quantization.",
    "Export it for inference, with dropout turned off."};
constexpr Message kImportUnchecked{"import-unchecked",
                                   "The source file is too large to run beside its import, has changed, or does not "
                                   "load as it is. So the figures are measured against the imported float model."};
constexpr Message kSharedSamples{
    "evaluation-is-calibration",
    "%1 of the %2 evaluation samples are calibration samples too, so the figures are likely "
    "to flatter the model.",
    "Keep the two sets apart."};
constexpr Message kNeedsData{"no-data", "This needs samples, and none were given.", "Give some, and run again."};
constexpr Message kOwnTexts{
    "own-texts", "No data was given, so the model wrote %1 texts itself. It was fitted and measured on those.",
    "Texts like those that it will see give a better model, and a perplexity that means something."};
constexpr Message kFloatTooLarge{"float-too-large",
                                 "This needs the whole float model in memory, and that is too large."};
constexpr Message kNotForPacked{
    "not-for-packed", "This does not apply to a language model with packed weights.",
    "Choose another point of the frontier, or int8 activations for a model with fixed ranges."};
constexpr Message kFewerSamples{"fewer-samples", "%1 samples were asked for, but there are only %2. All were used."};

constexpr size_t kRepliesShown = 4;
/// A wrong import shows on nearly any input.
constexpr size_t kImportCheckBatches = 3;
/// Below this, a change is larger than what 8 bits cost a good model.
constexpr double kChangedModelDb = 50;
/// With fewer, a quarter gives no verdict, and calibration would miss it.
constexpr size_t kFewestToKeepBack = 32;
/// Two to judge on, and twice that to fit to.
constexpr size_t kFewestToPart = 6;
/// Every trial runs over them, and more would not change a verdict.
constexpr size_t kMostHeldOut = 1024;
/// Folding and another order of sums leave far more than this.
constexpr double kSameModelDb = 70;

double worstDbBetween(const Comparer& comparer, const Feed& expected, const Feed& got) {
    // A near tie may fall either way.
    constexpr double kSameLabels = 0.99;
    double worst = kExactDb;
    for (const Difference& difference : comparer.compare(expected, got)) {
        const bool agree = difference.equalLabels >= kSameLabels * difference.labels;
        worst = std::min(worst, agree ? difference.amounts.rankingDb() : 0);
    }
    return worst;
}

}  // namespace

Corpus& Corpus::of(Document& document, const Context& context) {
    if (!document.corpus || !document.corpus->serves(document) ||
        (!document.corpus->isDerived() && document.corpus->m_backend != context.backend)) {
        document.corpus = std::make_shared<Corpus>(document, context);
        document.recipe.preprocessing = document.corpus->m_recipe.preprocessing;
    }
    return *document.corpus;
}

bool Corpus::serves(const Document& document) const {
    const auto key = [](const Recipe& r) {
        return std::tie(r.data, r.evaluationData, r.preprocessing, r.samples, r.seed, r.task, r.evaluator, r.sequence);
    };
    return m_original == document.original && (isDerived() || m_keepsSamplesBack == document.keepsSamplesBack) &&
           m_packsWeights == document.packsWeights && key(m_recipe) == key(document.recipe);
}

Corpus::Corpus(const Document& document, const Context& context)
    : m_recipe(document.recipe),
      m_backend(context.backend),
      m_largeModelBytes(context.largeModelBytes),
      m_source(document.source),
      m_original(document.original),
      m_keepsSamplesBack(document.keepsSamplesBack),
      m_packsWeights(document.packsWeights),
      m_description(document.description) {
    if (m_recipe.data.empty() && m_recipe.hasRanges() && !m_packsWeights) throw Error(failure(kNeedsData));
    Recipe withData = m_recipe;
    if (m_packsWeights && writesOwnTexts(document)) {
        withData.data.path = m_ownTexts.emplace().path() / "own-texts.jsonl";
        writeOwnTexts(document, withData.data.path, context.part(0, 0));
    }
    const RecipeData data = openData(withData, *m_original, *document.description, context.part(0, 0));
    if (!m_recipe.preprocessing.isSaid()) m_recipe.preprocessing = data.feeding.preprocessing;
    m_calibration = data.samples;
    // The fast preset reads each sample too few times to be worth memory that grows with their number.
    if (m_recipe.preset != Preset::Fast) m_calibration = m_calibration.remembering(context.memoryBudget / 4);
    m_evaluation = m_calibration;
    m_samplesRead = m_calibration.size();
    if (m_recipe.samples > 0 && m_recipe.samples < m_calibration.size()) {
        // Folders are often sorted by class, so the first files would not do.
        std::tie(m_calibration, m_evaluation) =
            m_calibration.shuffled(m_recipe.seed).splitBetweenGroups(m_recipe.samples);
        m_origin = SampleOrigin::UnusedSamples;
    }
    if (!m_recipe.evaluationData.empty()) {
        m_evaluation = data.evaluation;
        m_origin = SampleOrigin::EvaluationData;
    }
    m_checked = m_calibration;
    // Saved statistics may hold any of the samples.
    if (m_keepsSamplesBack && m_origin == SampleOrigin::CalibrationSamples && m_samplesRead >= kFewestToKeepBack &&
        m_recipe.statistics.empty()) {
        const Samples all = m_calibration.byContent(m_recipe.seed, context.quiet());
        std::tie(m_evaluation, m_calibration) = all.splitBetweenGroups(affordable(all.first(m_samplesRead / 4)).size());
        m_origin = SampleOrigin::UnusedSamples;
    }
    if (m_origin != SampleOrigin::EvaluationData) m_evaluation = affordable(m_evaluation);
    m_given = m_calibration;
    if (m_given.rollout() != nullptr && !m_packsWeights)
        m_calibration = m_given.shuffled(m_recipe.seed).steps(floatModel(), context.part(0, 0, kRunningFloat));
}

Samples Corpus::affordable(const Samples& samples) const {
    // Each token is a sample of a language model, and costs as much as one.
    const size_t tokens = m_recipe.goal.bounds.empty() && m_recipe.preset != Preset::Best ? 2048 : 8192;
    return m_packsWeights ? splitAtTokens(samples, tokens).first : samples;
}

bool Corpus::holdsFloatModel() const { return !m_packsWeights || weightBytesOf(*m_original) <= m_largeModelBytes; }

Corpus::Corpus(const Document& document, const Samples& samples)
    : m_recipe(document.recipe),
      m_original(document.original),
      m_given(samples),
      m_calibration(samples),
      m_evaluation(samples) {}

const std::vector<Feed>& Corpus::timedSteps(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_timedSteps.empty() && m_packsWeights) {
        const DecoderInputs inputs = decoderInputsOf(*m_original, m_recipe, *m_description);
        const size_t prompt = std::clamp<size_t>(m_description->text.valueOr({}).longest, 2, 129) - 1;
        const bool knowsRoom = m_description->text.valueOr({}).longest != SIZE_MAX || m_evaluation.empty();
        const size_t length = knowsRoom ? prompt : std::max<size_t>(m_evaluation.load(0).at(kTokenIds).size(), 2) - 1;
        m_timedSteps = {inputs.feedOf(rowOfTokens(Shape(length, 1))), inputs.feedOf(rowOfTokens({1}), length)};
    }
    if (m_timedSteps.empty())
        m_timedSteps = m_evaluation.empty() ? std::vector<Feed>(1) : stepsToTime(m_evaluation, floatModel(), context);
    return m_timedSteps;
}

SampleOrigin Corpus::origin(const Context& context) const {
    if (m_origin == SampleOrigin::CalibrationSamples) return m_origin;
    const size_t shared = countShared(m_evaluation, m_given, context.quiet());
    if (shared == 0) return m_origin;
    return shared == m_evaluation.size() ? SampleOrigin::CalibrationSamples : SampleOrigin::PartlyCalibrationSamples;
}

Diagnostics Corpus::checkData(const Context& context) const {
    Diagnostics findings = checkSamples(m_checked, context.quiet());
    if (m_ownTexts) findings = {note(kOwnTexts, m_samplesRead)};
    if (!m_given.empty() && m_recipe.samples > m_samplesRead)
        findings.push_back(note(kFewerSamples, m_recipe.samples, m_samplesRead));
    if (m_origin != SampleOrigin::EvaluationData) return findings;
    const size_t shared = countShared(m_evaluation, m_given, context.quiet());
    if (shared > 0) findings.push_back(warning(kSharedSamples, shared, m_evaluation.size()));
    if (shared == m_evaluation.size()) return findings;
    for (const Diagnostic& finding : checkSamples(m_evaluation, context.quiet())) {
        if (std::ranges::count(findings, finding.text(), &Diagnostic::text) == 0) findings.push_back(finding);
    }
    return findings;
}

void Corpus::requireSoundEvaluation(const Context& context) {
    if (m_packsWeights) {
        std::ignore = m_evaluation.fingerprints(context.quiet());
        return;
    }
    // The float model's results are needed later anyway.
    if (m_origin != SampleOrigin::CalibrationSamples) std::ignore = reference(context);
    if (m_evaluation.truths().kind != Truths::Kind::Files) return;
    context.quiet().forEach(m_evaluation.size(),
                            [&](size_t sample, size_t) { requireReadable(m_evaluation.truth(sample).file); });
}

double Corpus::importDb(const std::map<size_t, Feed>& imported, const Context& context) {
    const Comparer comparer(*m_original, m_original->outputNames());
    const Session& source = floatModel();
    std::vector<double> likeness(imported.size(), kExactDb);
    context.quiet().forEach(m_runsSource ? imported.size() : 0, [&](size_t batch, size_t) {
        likeness[batch] =
            worstDbBetween(comparer, source.run(m_calibration.batch(batch).feed, context.stop), imported.at(batch));
    });
    return std::ranges::min(likeness);
}

Diagnostics Corpus::checkImport(const Context& context) {
    if (m_calibration.empty() || m_packsWeights) return {};
    const std::scoped_lock lock(m_mutex);
    const Session& source = floatModel();
    if (!m_runsSource) return {note(kImportUnchecked)};
    if (!m_importDb) {
        const Session model(*m_original, Execution::Tapped, context.backend);
        std::map<size_t, Feed> imported;
        for (size_t batch = 0; batch < std::min(kImportCheckBatches, m_calibration.batchCount()); ++batch)
            imported[batch] = model.run(m_calibration.batch(batch).feed, context.stop);
        m_importDb = importDb(imported, context);
    }
    if (*m_importDb >= kChangedModelDb) return {};
    const Feed feed = m_calibration.batch(0).feed;
    const double againDb = worstDbBetween(Comparer(*m_original, m_original->outputNames()),
                                          source.run(feed, context.stop), source.run(feed, context.stop));
    return {againDb < kChangedModelDb ? warning(kNotRepeatable)
                                      : warning(kImportChanged, formatDecimal(std::max(*m_importDb, 0.0)))};
}

const Corpus::Parts& Corpus::parts(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_parts) return *m_parts;
    if (m_packsWeights) throw Error(failure(kNotForPacked));
    if (m_calibration.empty()) throw Error(failure(kNeedsData));
    const Samples all = m_calibration.byContent(m_recipe.seed, context);
    if (all.size() < kFewestToPart) return m_parts.emplace(Parts{FitSamples(all), HeldOutSamples(all), all, true});
    const auto [fit, heldOut] = all.splitAt(all.size() - std::clamp<size_t>(all.size() / 4, 2, kMostHeldOut));
    return m_parts.emplace(Parts{FitSamples(fit), HeldOutSamples(heldOut), all});
}

const Judge& Corpus::judge(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    return m_judge ? *m_judge : m_judge.emplace(*m_original, parts(context.part(0, 0.5)).heldOut, context.part(0.5, 1));
}

const Session& Corpus::floatModel() {
    const std::scoped_lock lock(m_mutex);
    if (m_floatModel) return *m_floatModel;
    if (!holdsFloatModel()) throw Error(failure(kFloatTooLarge));
    if (isSafetensors(m_source.file)) {
        m_runsSource = true;
        return m_floatModel.emplace(sessionThroughFile(*m_original, m_backend));
    }
    try {
        if (m_source.bytes <= m_largeModelBytes && !isDerived() && m_source.isIntact()) {
            // The runtime would map external data, and so follow a file that is rewritten.
            m_floatModel = m_source.files.size() > 1 ? Session(loadModel(m_source.file, ExternalData::Copied).graph,
                                                               Execution::Fused, m_backend)
                                                     : sessionToCompare(m_source.file, *m_original, m_backend);
        }
    } catch (const Error&) {
        m_floatModel.reset();  // importing repairs some things that the runtime refuses, such as repeated node names
    }
    m_runsSource = m_floatModel.has_value();
    return m_floatModel ? *m_floatModel : m_floatModel.emplace(*m_original, Execution::Fused, m_backend);
}

std::vector<Session> Corpus::floatModelsToTime(const TimingOptions& timing) {
    const std::scoped_lock lock(m_mutex);
    std::vector<Session>& floats = m_timedFloatModels[{timing.runtime, timing.threads}];
    if (floats.empty()) {
        const Backend backend = timing.on(m_backend);
        const Session& source = floatModel();
        if (m_runsSource)
            floats.push_back(timing.suitsAnySession() ? source : sessionToCompare(m_source.file, *m_original, backend));
        if (floats.empty() || (m_runsSource && !m_packsWeights && m_original->nodes.size() != m_source.nodes))
            floats.emplace_back(*m_original, Execution::Fused, backend);
    }
    return floats;
}

Latency Corpus::latencyOf(const Session& model, const TimingOptions& timing, double seconds, const Context& context) {
    std::vector<Session> models = floatModelsToTime(timing);
    models.push_back(model);
    return measureLatency(models, *m_original, timedSteps(context), timing, seconds, context);
}

const Recognition& Corpus::task(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_task) return *m_task;
    if (m_packsWeights && !m_evaluation.empty())
        return m_task.emplace(Recognition{nextTokenExaminer(*m_original, m_evaluation)});
    return m_task.emplace(isDerived() || m_evaluation.empty()
                              ? Recognition()
                              : recognizeTask(*m_original, floatModel(), m_evaluation, m_recipe.task, context.stop));
}

double Corpus::evaluatorOnFloat(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_floatFigure) return *m_floatFigure;
    const ScratchFolder scratch;
    if (isSafetensors(m_source.file)) {
        Delivery delivery;
        convertCheckpoint(m_source.file.parent_path(), scratch.path(), delivery);
        delivery.commit();
        return m_floatFigure.emplace(callEvaluator(scratch.path() / kBuiltModel, context));
    }
    if (m_source.isIntact()) return m_floatFigure.emplace(callEvaluator(m_source.file, context));
    return m_floatFigure.emplace(callEvaluator(saveModel(*m_original, scratch.path() / "float.onnx").back(), context));
}

Figure Corpus::evaluatorOn(const std::vector<Path>& files, const Context& context) {
    const std::scoped_lock lock(m_mutex);
    const double ofFloat = evaluatorOnFloat(context);
    const std::string hash = hashOf(files);
    if (!m_figures.contains(hash)) m_figures[hash] = callEvaluator(files.back(), context);
    return evaluatorFigure(ofFloat, m_figures.at(hash));
}

std::vector<Exhibit> Corpus::exhibits(const Session& model, const std::vector<SampleChange>& samples,
                                      const Context& context) {
    const std::shared_ptr<const Examiner> examiner = task(context).examiner;
    const Session& exact = floatModel();
    std::vector<Exhibit> shown(examiner ? samples.size() : 0);
    context.forEach(shown.size(), [&](size_t i, size_t) {
        shown[i] =
            exhibitOf(*examiner, m_evaluation, samples[i].position, {&exact, &model}, samples[i].answers, context.stop);
        if (m_packsWeights && i < kRepliesShown)
            addReplies(shown[i], m_evaluation, decoderInputsOf(*m_original, m_recipe, *m_description), {&exact, &model},
                       context);
    });
    return shown;
}

std::unique_ptr<Reference> Corpus::referenceOn(const Samples& samples, std::shared_ptr<const Examiner> examiner,
                                               const Context& context) {
    auto reference = std::make_unique<Reference>(*m_original, samples, std::move(examiner));
    reference->fill(floatModel(), context);
    return reference;
}

const Reference& Corpus::reference(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (!m_reference && m_packsWeights)
        m_reference =
            stagedReference(*m_original, decoderInputsOf(*m_original, m_recipe, *m_description), m_evaluation, context);
    if (!m_reference) m_reference = referenceOn(m_evaluation, task(context).examiner, context);
    return *m_reference;
}

const Reference& Corpus::calibrationReference(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_calibrationReference) return *m_calibrationReference;
    std::shared_ptr<const Examiner> examiner = task(context).examiner;
    if (examiner && m_origin == SampleOrigin::EvaluationData) {
        TaskOptions same = m_recipe.task;
        same.name = examiner->task;
        examiner = recognizeTask(*m_original, floatModel(), m_given, same, context.stop).examiner;
    }
    m_calibrationReference =
        referenceOn(m_given.rollout() != nullptr ? m_given : parts(context).all, examiner, context);
    return *m_calibrationReference;
}

const Reference& Corpus::goalReference(const Goal& goal, const Context& context) {
    const Reference& own = calibrationReference(context);
    // A classifier cannot lose more than it disagrees. But at 4 bits it disagrees far more than it loses, as a detector
    // always does.
    const bool lacksLabels = goal.needsTask() && !context.evaluator && own.examiner() != nullptr &&
                             (own.examiner()->task != kClassification || m_recipe.hasFourBits()) &&
                             !own.examiner()->isLabelled;
    return lacksLabels && task(context).examiner->isLabelled ? reference(context) : own;
}

void Corpus::collect(Statistics& statistics, const Names& tensors, const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_reference || m_origin != SampleOrigin::CalibrationSamples || m_given.rollout() != nullptr)
        return collectMissing(statistics, *m_original, tensors, m_calibration, context);
    auto reference = std::make_unique<Reference>(*m_original, m_calibration, task(context).examiner);
    std::map<size_t, Feed> first;
    for (size_t batch = 0; batch < std::min(kImportCheckBatches, m_calibration.batchCount()); ++batch) first[batch];
    collectMissing(statistics, *m_original, tensors, m_calibration, context, [&](size_t batch, const Feed& outputs) {
        reference->put(batch, outputs);
        if (first.contains(batch)) first.at(batch) = outputs;
    });
    // Accuracy is owed against the source file, so the imported graph stands in only if it gives the same.
    m_importDb = importDb(first, context);
    if (*m_importDb >= kSameModelDb) m_reference = std::move(reference);
}

}  // namespace equant
