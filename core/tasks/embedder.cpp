#include "core/tasks/embedder.h"

namespace equant {
namespace {

std::string embeddingOutput(const Subject& subject) {
    const Names outputs = subject.outputs();
    const auto pooled = std::ranges::find_if(outputs, [&](const std::string& name) {
        return subject.results.at(name).rank() == 2 && nameMentions(name, {"embed"});
    });
    return pooled != outputs.end() ? *pooled : outputs[0];
}

}  // namespace

float cosineOf(const Direction& first, const Direction& second) {
    float sum = 0;
    const size_t size = std::min(first.size(), second.size());
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; ++i) sum += first[i] * second[i];
    return sum;
}

Embedder::Embedder(const Subject& subject)
    : output(embeddingOutput(subject)), pooling(subject.description().text.value.value_or(TextSettings()).pooling) {}

Direction Embedder::directionIn(const Case& one, size_t side) const {
    const Tensor& result = one.results[side].at(output);
    const std::vector<float> values = result.toFloats();
    Direction sum(result.rank() == 3 && result.shape()[2] > 1 ? result.shape()[2] : values.size());
    std::vector<float> mask =
        one.feed.contains("attention_mask") ? one.feed.at("attention_mask").toFloats() : std::vector<float>();
    if (mask.size() * sum.size() != values.size()) mask.assign(values.size() / std::max<size_t>(sum.size(), 1), 1);
    for (size_t token = 0; token < mask.size(); ++token) {
        if (mask[token] == 0) continue;
        if (pooling == Pooling::Last) std::ranges::fill(sum, 0);
        for (size_t i = 0; i < sum.size(); ++i) sum[i] += values[token * sum.size() + i];
        if (pooling == Pooling::First) break;
    }
    const float length = std::max(std::sqrt(cosineOf(sum, sum)), 1e-30F);
    for (float& value : sum) value /= length;
    return sum;
}

}  // namespace equant
