#include "core/quant/spared_layers.h"

#include "core/graph/dependence.h"
#include "core/graph/layer.h"

#include <ranges>

namespace equant {
namespace {

constexpr Message kInFrontEnd{"float-front-end",
                              "It stays in float: it is a fixed filter before a square and a logarithm, and quantizing "
                              "it would erase the quiet parts of the signal."};
constexpr Message kDecidesLength{
    "float-decides-length",
    "It stays in float: its result is rounded to the length of the output, which a small error would change."};

constexpr Message kMakesAngles{
    "float-makes-angles",
    "It stays in float: it turns positions into angles or places, whose error would grow with the input's length."};

/// The filters, and then a bank that joins their bins.
constexpr int kDeepestFrontEnd = 3;

bool squares(const Graph& graph, const Node& node) {
    return (node.is("Mul") && node.input(0) == node.input(1)) ||
           (node.is("Pow") && graph.scalar(node.input(1)) == 2.F) || node.is({"Abs", "ReduceL2", "ReduceSumSquare"});
}

/// The logarithms of a power to which nothing but linear filters lead.
Names logSpectraOf(const Graph& graph) {
    struct Way {
        int layers = 0;
        bool isSquared = false;
    };
    std::unordered_map<std::string, Way> ways;
    Names found;
    for (const Node& node : graph.nodes) {
        Way way;
        for (const std::string& input : node.is({"Shape", "Size"}) ? Names() : node.reads()) {
            if (ways.contains(input))
                way = {std::max(way.layers, ways[input].layers), way.isSquared || ways[input].isSquared};
        }
        way.isSquared |= squares(graph, node) || node.is({"STFT", "DFT"});
        way.layers += isWeightedOp(node) ? 1 : 0;
        const bool isLearned =
            node.is({"Sigmoid", "Tanh", "Softmax", "LeakyRelu", "PRelu", "Erf", "Gelu", "LSTM", "GRU"}) ||
            (node.is("Relu") && !way.isSquared);
        if (isLearned && way.layers > 0) way.layers = kDeepestFrontEnd + 1;
        if (node.is("Log") && way.isSquared && way.layers > 0 && way.layers <= kDeepestFrontEnd)
            found.push_back(node.input(0));
        for (const std::string& output : node.outputs) ways[output] = way;
    }
    return found;
}

/// The rounded values that a Range counts up to, as a speech synthesizer's durations are.
Names lengthsOf(const Graph& graph) {
    NameSet counted;
    Names found;
    for (const Node& node : graph.nodes | std::views::reverse) {
        const bool isCounted =
            std::ranges::any_of(node.outputs, [&](const std::string& name) { return counted.contains(name); });
        if (isCounted && node.is({"Ceil", "Floor", "Round"})) {
            found.push_back(node.input(0));
        } else if (node.is("Range") || (isCounted && !node.is({"Shape", "Size"}) && !isWeightedOp(node))) {
            counted.insert(node.inputs.begin(), node.inputs.end());
        }
    }
    return found;
}

void spareAllBefore(const Graph& graph, const Names& ends, const Message& reason,
                    std::map<std::string, const Message*>& spared) {
    NameSet needed(ends.begin(), ends.end());
    for (const Node& node : graph.nodes | std::views::reverse) {
        if (node.is({"Shape", "Size"}) ||
            std::ranges::none_of(node.outputs, [&](const std::string& name) { return needed.contains(name); }))
            continue;
        spared.emplace(node.name, &reason);
        needed.insert(node.inputs.begin(), node.inputs.end());
    }
}

}  // namespace

std::map<std::string, const Message*> sparedNodes(const Graph& graph) {
    std::map<std::string, const Message*> spared;
    for (const std::string& layer : layersQuantizedIn(graph)) spared[layer] = nullptr;
    const auto holds = [&](std::string_view op) {
        return std::ranges::any_of(graph.nodes, [&](const Node& node) { return node.is(op); });
    };
    if (holds("Log")) spareAllBefore(graph, logSpectraOf(graph), kInFrontEnd, spared);
    if (holds("Range")) spareAllBefore(graph, lengthsOf(graph), kDecidesLength, spared);
    const NameSet exact = exactTensors(graph);
    const NameSet growing = exact.empty() ? NameSet() : growingTensors(graph);
    for (const Node& node : graph.nodes) {
        const auto isExact = [&](const std::string& name) { return exact.contains(name); };
        if (isWeightedOp(node) ? isExact(node.output()) && growing.contains(node.output())
                               : std::ranges::any_of(node.outputs, isExact))
            spared.emplace(node.name, &kMakesAngles);
    }
    return spared;
}

}  // namespace equant
