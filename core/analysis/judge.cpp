#include "core/analysis/judge.h"

#include "core/base/text.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kMostParts = 16;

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
    m_reference =
        std::make_unique<Reference>(Session(floatModel.extract(m_tensors)), m_tensors, std::move(samples), context);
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
