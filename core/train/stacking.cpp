#include "core/train/stacking.h"

#include <algorithm>
#include <bit>

namespace equant {
namespace {

/// The elements of one sample, if only the first axis is free.
std::optional<size_t> elementsPerSample(const ValueInfo& value) {
    if (!value.shape || value.shape->empty() || value.shape->front() >= 0) return {};
    const std::span<const int64_t> rest = std::span(*value.shape).subspan(1);
    if (std::ranges::any_of(rest, [](int64_t size) { return size < 0; })) return {};
    return elementCount(rest);
}

/// Some exporters declare a free batch axis, and then bake its size into a Reshape.
bool keepsSamplesApart(const Graph& graph, const Samples& samples) try {
    const Feed results = Session(graph).run(Stacks{samples, 2}[0].feed);
    return std::ranges::all_of(
        results, [](const auto& result) { return result.second.rank() > 0 && result.second.shape()[0] == 2; });
} catch (const std::exception&) {
    return false;
}

}  // namespace

size_t Stacks::heightFor(const Graph& graph, const Samples& samples) {
    constexpr size_t kCachedElements = size_t(1) << 16;
    constexpr size_t kTallest = 4;
    if (samples.size() < 2 ||
        !std::ranges::all_of(graph.inputs, [](const ValueInfo& v) { return elementsPerSample(v).has_value(); })) {
        return 1;
    }
    size_t largest = 1;
    for (const auto& [name, value] : graph.values) largest = std::max(largest, elementsPerSample(value).value_or(0));
    const size_t height = std::bit_floor(std::clamp<size_t>(kCachedElements / largest, 1, kTallest));
    return height > 1 && keepsSamplesApart(graph, samples) ? height : 1;
}

Batch Stacks::operator[](size_t index) const {
    if (height == 1) return samples.batch(index);
    Batch stack;
    std::map<std::string, std::vector<Tensor>> parts;
    for (size_t sample = index * height; sample < std::min((index + 1) * height, samples.size()); ++sample) {
        for (auto& [name, tensor] : samples.load(sample)) parts[name].push_back(std::move(tensor));
        stack.samples.push_back(sample);
    }
    for (const auto& [name, tensors] : parts) stack.feed[name] = Tensor::concatenate(tensors);
    return stack;
}

}  // namespace equant
