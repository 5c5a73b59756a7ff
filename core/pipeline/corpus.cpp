#include "core/pipeline/corpus.h"

namespace equant {
namespace {

constexpr size_t kFewestToPart = 6;
constexpr size_t kMostHeldOut = 1024;
/// Folding and another order of sums leave far more than this.
constexpr double kSameModelDb = 70;

}  // namespace

Corpus& Corpus::of(Document& document, const Context& context) {
    if (!document.corpus || !document.corpus->serves(document))
        document.corpus = std::make_shared<Corpus>(document, context);
    return *document.corpus;
}

bool Corpus::serves(const Document& document) const {
    const auto key = [](const Recipe& r) {
        return std::tie(r.data, r.evaluationData, r.preprocessing, r.samples, r.seed);
    };
    return m_original == document.original && key(m_recipe) == key(document.recipe);
}

Corpus::Corpus(const Document& document, const Context& context)
    : m_recipe(document.recipe), m_source(document.source), m_original(document.original) {
    m_calibration = Samples(m_recipe.data, m_recipe.preprocessing, *m_original);
    // The fast preset reads each sample too few times to be worth memory that grows with their number.
    if (m_recipe.preset != Preset::Fast) m_calibration = m_calibration.remembering(context.memoryBudget / 4);
    m_evaluation = m_calibration;
    if (m_recipe.samples > 0 && m_recipe.samples < m_calibration.size()) {
        // Folders are often sorted by class, so the first files would not do.
        std::tie(m_calibration, m_evaluation) = m_calibration.shuffled(m_recipe.seed).splitAt(m_recipe.samples);
        m_origin = SampleOrigin::UnusedSamples;
    }
    if (!m_recipe.evaluationData.empty()) {
        m_evaluation = Samples(m_recipe.evaluationData, m_recipe.preprocessing, *m_original);
        m_origin = SampleOrigin::EvaluationData;
    }
}

Corpus::Corpus(const Document& document, const Samples& samples)
    : m_recipe(document.recipe), m_original(document.original), m_calibration(samples), m_evaluation(samples) {}

const Corpus::Parts& Corpus::parts(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_parts) return *m_parts;
    const Samples all = m_calibration.byContent(m_recipe.seed, context);
    if (all.size() < kFewestToPart) return m_parts.emplace(Parts{all, all, all, true});
    const auto [fit, heldOut] = all.splitAt(all.size() - std::clamp<size_t>(all.size() / 4, 2, kMostHeldOut));
    return m_parts.emplace(Parts{fit, heldOut, all});
}

const Judge& Corpus::judge(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    return m_judge ? *m_judge : m_judge.emplace(*m_original, parts(context.part(0, 0.5)).heldOut, context.part(0.5, 1));
}

const Session& Corpus::floatModel() {
    const std::scoped_lock lock(m_mutex);
    if (m_floatModel) return *m_floatModel;
    try {
        if (m_source.bytes <= kLargeModelBytes && m_source.isIntact()) return m_floatModel.emplace(m_source.file);
    } catch (const Error&) {
        // Importing repairs some things that the runtime refuses, such as repeated node names.
        return m_floatModel.emplace(*m_original);
    }
    m_floatModel.emplace(*m_original);
    return *m_floatModel;
}

const Reference& Corpus::reference(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (!m_reference)
        m_reference = std::make_unique<Reference>(floatModel(), m_original->outputNames(), m_evaluation, context);
    return *m_reference;
}

const Reference& Corpus::calibrationReference(const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (!m_calibrationReference)
        m_calibrationReference.emplace(floatModel(), m_original->outputNames(), parts(context).all, context);
    return *m_calibrationReference;
}

void Corpus::collect(Statistics& statistics, const Names& tensors, const Context& context) {
    const std::scoped_lock lock(m_mutex);
    if (m_reference || m_origin != SampleOrigin::CalibrationSamples)
        return collectMissing(statistics, *m_original, tensors, m_calibration, context);
    auto reference = std::make_unique<Reference>(m_original->outputNames(), m_calibration);
    Feed first;
    collectMissing(statistics, *m_original, tensors, m_calibration, context, [&](size_t batch, const Feed& outputs) {
        reference->put(batch, outputs);
        for (const std::string& name : batch == 0 ? m_original->outputNames() : Names()) {
            if (outputs.contains(name)) first[name] = outputs.at(name);
        }
    });
    // Accuracy is owed against the source file, so the imported graph stands in only if it gives the same.
    for (const auto& [name, expected] : floatModel().run(m_calibration.batch(0).feed, context.stop)) {
        Deviation deviation;
        deviation.add(expected, first[name]);
        if (deviation.snrDb() < kSameModelDb) return;
    }
    m_reference = std::move(reference);
}

}  // namespace equant
