#include "core/passes/follow_scales.h"

#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/graph/twins.h"
#include "core/passes/channel_groups.h"
#include "core/passes/smooth.h"

#include <cmath>

namespace equant {
namespace {

/// What the order of the multiplications can change.
constexpr float kSameShare = 1e-4F;

using Leaders = std::map<std::string, std::string>;

bool areClose(std::span<const float> some, std::span<const float> others) {
    return std::ranges::equal(some, others,
                              [](float a, float b) { return std::abs(a - b) <= kSameShare * std::abs(b); });
}

/// For each layer, the one that has its weights in the other graph.
Leaders leadersOf(const Graph& graph, const Graph& other) {
    const Twins twins(other);
    Leaders leaders;
    for (const Node& node : graph.nodes) {
        const auto layer = Layer::of(graph, node);
        const Twins::Readers* readers = layer ? twins.readersOf(graph.constants.at(layer->weight)) : nullptr;
        if (readers != nullptr && readers->firstLayer != nullptr && readers->firstLayer->op == node.op)
            leaders[node.name] = readers->firstLayer->name;
    }
    return leaders;
}

void followOutputs(Graph& graph, const Leaders& leaders, const PairInfo& pair) {
    for (const ChannelGroup& group : findChannelGroups(graph)) {
        const auto isLed = [&](const std::string& own, const std::string& other) {
            return leaders.contains(own) && leaders.at(own) == other;
        };
        if (group.size() != pair.scales.size() || !std::ranges::equal(group.info.producers, pair.producers, isLed))
            continue;
        std::vector<float> scales = pair.scales;
        for (size_t c = 0; c < scales.size(); ++c) scales[c] = group.frozen[c] ? 1 : scales[c];
        group.applyScales(graph, scales);
        return;
    }
}

/// What each input's weights still lack.
std::vector<float> missingFactors(const Graph& graph, const Graph& after, const Node& own, const Node& leader) {
    std::vector<float> factors = Layer::of(after, leader).value().inputRanges(after);
    std::ranges::transform(factors, Layer::of(graph, own).value().inputRanges(graph), factors.begin(),
                           [](float wanted, float has) { return std::isnormal(wanted / has) ? wanted / has : 1; });
    return factors;
}

}  // namespace

void followScales(Graph& graph, const Graph& before, const Graph& after, std::span<const PairInfo> pairs) {
    const Leaders leaders = leadersOf(graph, before);
    for (const PairInfo& pair : pairs) {
        if (!pair.scales.empty()) followOutputs(graph, leaders, pair);
    }
    struct Rescaling {
        std::string tensor;
        std::vector<float> factors;
        Names layers;
    };
    std::vector<Rescaling> rescalings;
    for (const auto& [name, leader] : leaders) {
        const Node& node = graph.node(name);
        std::vector<float> factors = missingFactors(graph, after, node, after.node(leader));
        if (node.is("ConvTranspose") || areClose(factors, std::vector<float>(factors.size(), 1))) continue;
        const auto same = std::ranges::find_if(rescalings, [&](const Rescaling& other) {
            return other.tensor == node.input(0) && areClose(other.factors, factors);
        });
        (same != rescalings.end() ? *same : rescalings.emplace_back(Rescaling{node.input(0), std::move(factors)}))
            .layers.push_back(name);
    }
    for (const Rescaling& rescaling : rescalings) rescaleInputs(graph, rescaling.layers, rescaling.factors);
    for (const auto& [name, leader] : leaders) {
        Tensor& own = graph.constants.at(graph.node(name).input(1));
        const Tensor& wanted = after.constants.at(after.node(leader).input(1));
        if (areClose(own.floats(), wanted.floats())) own = wanted;
    }
    graph.prune();
    inferShapes(graph);
}

}  // namespace equant
