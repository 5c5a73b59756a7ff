#include "core/packing/parts.h"

#include "core/base/memory.h"
#include "core/graph/model_file.h"
#include "core/runtime/timing.h"

#include <ranges>
#include <utility>

namespace equant {
namespace {

/// For each part, the tensors that have to be known at its end. A part ends with the node that fills it.
std::vector<NameSet> bordersOf(const Graph& graph, uint64_t bytesOfPart) {
    const Names inputs = graph.inputNames();
    // What follows from constants alone is computed again by each part that needs it.
    NameSet varying(inputs.begin(), inputs.end());
    std::vector<NameSet> borders;
    uint64_t bytes = 0;
    for (size_t position = 0; position + 1 < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const Names reads = node.reads();
        for (const std::string& name : reads)
            bytes += graph.constants.contains(name) ? graph.constant(name)->byteSize() : 0;
        if (std::ranges::none_of(reads, [&](const std::string& name) { return varying.contains(name); })) continue;
        varying.insert(node.outputs.begin(), node.outputs.end());
        if (bytes < bytesOfPart) continue;
        bytes = 0;
        NameSet& border = borders.emplace_back();
        for (const Node& later : graph.nodes | std::views::drop(position + 1)) {
            for (const std::string& name : later.reads()) {
                if (varying.contains(name)) border.insert(name);
            }
        }
    }
    borders.push_back({graph.outputs[0].name});
    return borders;
}

Graph partUpTo(const Graph& graph, const NameSet& border, const std::vector<Feed>& fronts) {
    const Feed& front = fronts[0];
    Names missing;
    std::ranges::copy_if(border, std::back_inserter(missing),
                         [&](const std::string& name) { return !front.contains(name) && !graph.isInput(name); });
    std::vector<ValueInfo> given;
    for (const auto& [name, value] : front) {
        // ONNX Runtime refuses a packed layer whose input has an open last axis, so only what differs stays open.
        Shape shape = value.shape();
        for (const Feed& other : fronts) {
            std::ranges::transform(shape, other.at(name).shape(), shape.begin(),
                                   [](int64_t own, int64_t size) { return own == size ? own : kUnknownSize; });
        }
        given.push_back({name, value.type(), shape});
    }
    return graph.extract(missing, given);
}

}  // namespace

std::vector<double> runInParts(const Path& file, std::vector<Feed> feeds,
                               const std::function<void(size_t, const Tensor&)>& take, const Context& context) {
    // Each part maps the file anew, so that the pages of the others are given back.
    const auto mapped = [&] {
        const Graph graph = loadModel(file).graph;
        return graph.extract({graph.outputs.at(0).name});
    };
    const std::vector<NameSet> borders = bordersOf(mapped(), context.largeModelBytes / 2);
    std::vector<double> ms(feeds.size());
    for (size_t i = 0; i < borders.size() && !feeds.empty(); ++i) {
        returnFreedMemory();
        const Session part(partUpTo(mapped(), borders[i], feeds), Execution::Fused, context.backend);
        context.nth(i, borders.size()).forEach(feeds.size(), [&](size_t position, size_t) {
            Feed& front = feeds[position];
            auto [results, own] = timedRun(part, front, context.stop);
            ms[position] += own;
            front.merge(results);
            std::erase_if(front, [&](const auto& entry) { return !borders[i].contains(entry.first); });
            if (i + 1 == borders.size()) take(position, std::exchange(front, {}).begin()->second);
        });
    }
    return ms;
}

}  // namespace equant
