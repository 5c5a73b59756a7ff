#include "core/analysis/judge.h"

#include "core/base/text.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kMostParts = 16;
constexpr size_t kEnoughValues = 1024;
constexpr size_t kSteadySamples = 64;
constexpr size_t kMostCopies = 12;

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

/// The mean of the noise ratios, which the worst part dominates without hiding progress on the others.
double combinedDb(const Accuracy& accuracy, const Names& tensors) {
    double sum = 0;
    for (const OutputError& error : accuracy.outputs) {
        if (contains(tensors, error.name)) sum += std::pow(10, -std::max(error.snrDb, -20.0) / 10);
    }
    return -10 * std::log10(sum / double(tensors.size()));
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
        if (std::ranges::none_of(original, [](const auto& input) { return input.second.type() == DataType::Float; }))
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

Judge::Judge(const Graph& floatModel, Samples samples, const Context& context) : m_outputs(floatModel.outputNames()) {
    const GraphIndex index(floatModel);
    for (const std::string& output : m_outputs) {
        for (const std::string& part : partsOf(index, output)) {
            const Node* last = computingProducer(index, part);
            m_parts.push_back(part);
            m_logits.push_back(last != nullptr && last->is({"Softmax", "Sigmoid"}) ? last->input(0) : part);
        }
    }
    for (const Names* list : {&m_outputs, &m_parts, &m_logits}) {
        std::ranges::copy_if(*list, std::back_inserter(m_tensors),
                             [&](const std::string& name) { return !contains(m_tensors, name); });
    }
    const Session model(floatModel.extract(m_tensors));
    m_reference =
        std::make_unique<Reference>(model, m_tensors, withEnoughValues(std::move(samples), model, context), context);
}

Score Judge::score(const Graph& variant, Execution execution, const Context& context) const {
    const Accuracy accuracy = m_reference->compare(Session(variant.extract(m_tensors), execution), context);
    return {(combinedDb(accuracy, m_parts) + combinedDb(accuracy, m_logits)) / 2, accuracy.top1};
}

double Judge::worstOutputDb(const Graph& variant, Execution execution, const Context& context) const {
    Accuracy accuracy = m_reference->compare(Session(variant.extract(m_tensors), execution), context);
    std::erase_if(accuracy.outputs, [&](const OutputError& error) { return !contains(m_outputs, error.name); });
    return accuracy.worstSnrDb();
}

}  // namespace equant
