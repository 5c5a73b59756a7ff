#include "core/analysis/judge.h"

#include "core/base/text.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

/// More parts are steps of a sequence or the like, and not different kinds of value.
constexpr size_t kMostParts = 16;
/// A noise that is summed over this many values is known to about 0.2 dB.
constexpr size_t kEnoughValues = 1024;
/// Copies cost a run each, so these bound the time that steadying takes.
constexpr size_t kSteadySamples = 64;
constexpr size_t kMostCopies = 8;
constexpr size_t kMostGroups = 16;
/// With fewer probabilities than this, the few near a decision would set their score by chance.
constexpr size_t kSteadyProbabilities = 16384;

const Node* computingProducer(const GraphIndex& index, const std::string& tensor) {
    const Node* producer = index.producer(tensor);
    while (producer != nullptr &&
           producer->is({"Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten", "Identity"})) {
        producer = index.producer(producer->input(0));
    }
    return producer;
}

Names partsOf(const GraphIndex& index, const std::string& tensor) {
    const Node* join = computingProducer(index, tensor);
    if (join == nullptr || !join->is("Concat")) return {tensor};
    Names parts;
    for (const std::string& input : join->inputs) {
        if (computingProducer(index, input) == nullptr) continue;
        const Names inner = partsOf(index, input);
        parts.insert(parts.end(), inner.begin(), inner.end());
    }
    return parts.empty() || parts.size() > kMostParts ? Names{tensor} : parts;
}

std::string logitsBehind(const GraphIndex& index, const std::string& part) {
    const Node* last = computingProducer(index, part);
    return last != nullptr && last->is({"Softmax", "Sigmoid"}) ? last->input(0) : part;
}

/// Rounding errors are chaotic, so a few small outputs say little about a variant. Copies of the samples at slightly
/// different strength draw the errors afresh, and steady the score.
Samples withEnoughValues(Samples samples, const Session& model, const Context& context) {
    size_t fewest = kEnoughValues;
    for (const auto& [name, tensor] : model.run(samples.batch(0).feed, context.stop))
        fewest = std::min(fewest, tensor.size());
    const size_t copies = std::min(kEnoughValues / std::max<size_t>(fewest * samples.size(), 1), kMostCopies);
    if (copies < 2 || samples.size() > kSteadySamples || samples.batch(0).feed != samples.load(0)) return samples;
    std::vector<Feed> feeds;
    std::vector<int64_t> labels;
    for (size_t sample = 0; sample < samples.size(); ++sample) {
        const Feed original = samples.load(sample);
        if (std::ranges::none_of(original, [](const auto& input) {
                return input.second.type() == DataType::Float && input.second.size() > 0;
            }))
            return samples;
        for (size_t copy = 0; copy < copies; ++copy) {
            const float strength = 1 - 0.04F * float(copy) / float(copies);
            Feed& feed = feeds.emplace_back(original);
            // Only the largest input: the others may be masks, sizes or rates.
            Tensor& main = std::ranges::max_element(feed, {}, [](const auto& input) {
                               return input.second.type() == DataType::Float ? input.second.size() : 0;
                           })->second;
            main = scaledAlong(main, main.rank(), {&strength, 1});
            if (samples.hasLabels()) labels.push_back(samples.label(sample));
        }
    }
    return Samples(std::move(feeds), std::move(labels));
}

}  // namespace

double Score::errorOfGainOver(const Score& other) const {
    const auto count = double(withoutEach.size());
    std::vector<double> gains;
    std::ranges::transform(withoutEach, other.withoutEach, std::back_inserter(gains), std::minus());
    const double mean = std::accumulate(gains.begin(), gains.end(), 0.0) / count;
    double variance = 0;
    for (const double gain : gains) variance += (gain - mean) * (gain - mean) * (count - 1) / count;
    return std::sqrt(variance);
}

Judge::Judge(const Graph& floatModel, const HeldOutSamples& heldOut, const Context& context)
    : m_groups(std::min(heldOut.size(), kMostGroups)) {
    const Samples& samples = heldOut.m_samples;
    const Dataflow flow(floatModel);
    m_choices = flow.choices();
    m_outputs = amountsToJudge(floatModel);
    const GraphIndex index(floatModel);
    for (const std::string& output : m_outputs) {
        for (const std::string& part : partsOf(index, output)) {
            m_parts.push_back(part);
            m_logits.push_back(logitsBehind(index, part));
        }
    }
    const ClassOutput classes = ClassOutput::of(floatModel, samples.hasLabels());
    Names picked = classes.isPicked ? Names{classes.name} : Names();
    for (const Names* list : {&m_outputs, &m_parts, &m_logits, &picked}) {
        std::ranges::copy_if(*list, std::back_inserter(m_tensors),
                             [&](const std::string& name) { return !contains(m_tensors, name); });
    }
    Names wanted = m_tensors;
    for (const ValueInfo& choice : m_choices) wanted.push_back(choice.name);
    const Session model(floatModel.extract(wanted), Execution::Fused, context.backend);
    m_reference = std::make_unique<Reference>(floatModel, m_tensors, withEnoughValues(samples, model, context));
    m_reference->fill(model, context);
    const Feed first = m_parts == m_logits ? Feed() : model.run(samples.batch(0).feed, context.stop);
    for (size_t i = 0; i < m_parts.size() && !first.empty(); ++i) {
        if (first.contains(m_parts[i]) && first.at(m_parts[i]).size() * samples.batchCount() < kSteadyProbabilities)
            m_parts[i] = m_logits[i];
    }
}

std::vector<SampleErrors> Judge::errorsOf(const Graph& variant, Execution execution, const Context& context) const {
    return m_reference->errorsOf(Session(variant.extract(m_tensors, m_choices), execution, context.backend), context);
}

double Judge::dbOf(std::span<const SampleErrors> errors, const std::string& tensor) const {
    return typicalDeviation(errors, std::ranges::find(m_tensors, tensor) - m_tensors.begin()).rankingDb();
}

Score Judge::score(const Graph& variant, Execution execution, const Context& context) const {
    // Below this a part is lost either way, and must not drown the progress on the others.
    constexpr double kRuinedDb = -20;
    const std::vector<SampleErrors> errors = errorsOf(variant, execution, context);
    // The mean of the noise ratios, which the worst part dominates without hiding the others.
    const auto combinedDb = [&](const Names& tensors, std::span<const SampleErrors> some) {
        double sum = 0;
        for (const std::string& tensor : tensors) sum += std::pow(10, -std::max(dbOf(some, tensor), kRuinedDb) / 10);
        return -10 * std::log10(sum / double(tensors.size()));
    };
    const auto dbOn = [&](std::span<const SampleErrors> some) {
        return (combinedDb(m_parts, some) + combinedDb(m_logits, some)) / 2;
    };
    Score score{dbOn(errors)};
    for (size_t group = 0; group < m_groups && m_groups > 1; ++group) {
        std::vector<SampleErrors> rest = errors;
        const auto start = [&](size_t which) { return rest.begin() + ptrdiff_t(which * errors.size() / m_groups); };
        rest.erase(start(group), start(group + 1));
        score.withoutEach.push_back(dbOn(rest));
    }
    for (const SampleErrors& sample : errors) {
        if (sample.labelLoss) score.labelLoss = score.labelLoss.value_or(0) + *sample.labelLoss / double(errors.size());
    }
    return score;
}

double Judge::worstOutputDb(const Graph& variant, Execution execution, const Context& context) const {
    const std::vector<SampleErrors> errors = errorsOf(variant, execution, context);
    double worst = kExactDb;
    for (const std::string& output : m_outputs) worst = std::min(worst, dbOf(errors, output));
    return worst;
}

}  // namespace equant
