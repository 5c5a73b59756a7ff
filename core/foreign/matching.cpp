#include "core/foreign/matching.h"
#include "core/graph/layer.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kMarkedOutputs = 16;
constexpr size_t kMarkedWeights = 256;

struct LayerMark {
    const Node* node;
    Shape sizes;  ///< outputs, and weights for each; empty for a product of two tensors
    std::vector<std::vector<float>> filters;
};

std::vector<LayerMark> marksOf(const Graph& graph) {
    std::vector<LayerMark> marks;
    for (const Node& node : graph.nodes) {
        if (!isWeightedOp(node)) continue;
        LayerMark& mark = marks.emplace_back(LayerMark{&node});
        const auto layer = Layer::of(graph, node);
        if (!layer) continue;
        const std::span<const float> weights = graph.constants.at(layer->weight).floats();
        const size_t depth = weights.size() / layer->outputs();
        mark.sizes = {int64_t(layer->outputs()), int64_t(depth)};
        const bool byRow = layer->rowsAreOutputs || node.is("ConvTranspose");
        // Short filters need more of them for the same certainty.
        mark.filters.resize(
            std::min(layer->outputs(), kMarkedOutputs * std::max<size_t>(kMarkedWeights / 4 / depth, 1)));
        for (size_t output = 0; output < mark.filters.size(); ++output) {
            for (size_t i = 0; i < std::min(depth, kMarkedWeights); ++i)
                mark.filters[output].push_back(weights[byRow ? output * depth + i : i * layer->outputs() + output]);
        }
    }
    return marks;
}

/// From 0 to 1. A folded BatchNorm may have turned a whole filter's signs.
double signLikeness(const LayerMark& a, const LayerMark& b) {
    double agreeing = 0;
    double all = 1;
    for (size_t output = 0; output < a.filters.size(); ++output) {
        int sum = 0;
        for (size_t i = 0; i < a.filters[output].size(); ++i) {
            const float product = a.filters[output][i] * b.filters[output][i];
            sum += int(product > 0) - int(product < 0);
            all += product != 0 ? 1 : 0;
        }
        agreeing += std::abs(sum);
    }
    return agreeing / all;
}

bool sharesName(const Node& a, const Node& b) {
    const auto extends = [](const std::string& longer, const std::string& name) {
        return longer == name || longer.starts_with(name + "_quant") || longer.starts_with(name + "_MatMul");
    };
    return extends(b.name, a.name) || extends(b.output(), a.output());
}

bool onlyAdjusts(const Graph& graph, const Node& node) {
    return node.is({"Identity", "BatchNormalization"}) ||
           (node.is({"Add", "Sub", "Mul", "Div"}) && constantOperand(graph, node));
}

std::string resultOf(const Graph& graph, const GraphIndex& index, const Node& layer) {
    std::string tensor = layer.output();
    for (const Node* next = index.soleConsumer(tensor); next != nullptr; next = index.soleConsumer(tensor)) {
        if (!onlyAdjusts(graph, *next) && !next->is({"Relu", "Clip", "Min"})) break;
        tensor = next->output();
    }
    return tensor;
}

/// A tool may pad or rescale a layer's input with nodes of its own, and we fold padding on import.
std::string inputLike(const Graph& graph, const GraphIndex& index, const Node& layer, const Node* model) {
    std::string tensor = layer.input(0);
    for (const Node* before = index.producer(tensor); before != nullptr; before = index.producer(tensor)) {
        const bool isExtra =
            before->is({"Pad", "Identity"}) || (before->is({"Mul", "Sub"}) && constantOperand(graph, *before) == 1);
        if (!isExtra || (model != nullptr && (model->op == before->op || model->is("Div")))) break;
        tensor = before->input(0);
    }
    return tensor;
}

}  // namespace

std::vector<LayerMatch> matchLayers(const Graph& exact, const Graph& other) {
    constexpr double kSameSigns = 0.9;
    const std::vector<LayerMark> ours = marksOf(exact);
    const std::vector<LayerMark> theirs = marksOf(other);
    std::vector<const LayerMark*> partners(ours.size());
    std::set<const LayerMark*> taken;
    const auto pairBy = [&](const auto& test) {
        for (size_t i = 0; i < ours.size(); ++i) {
            for (auto mark = theirs.begin(); partners[i] == nullptr && mark != theirs.end(); ++mark) {
                if (mark->sizes != ours[i].sizes || taken.contains(&*mark) || !test(ours[i], *mark)) continue;
                partners[i] = &*mark;
                taken.insert(&*mark);
            }
        }
    };
    pairBy([](const LayerMark& a, const LayerMark& b) {
        return sharesName(*a.node, *b.node) && (a.filters.empty() || signLikeness(a, b) > kSameSigns);
    });
    pairBy([](const LayerMark& a, const LayerMark& b) { return signLikeness(a, b) > kSameSigns; });
    pairBy([](const LayerMark& a, const LayerMark& b) { return sharesName(*a.node, *b.node); });
    pairBy([](const LayerMark&, const LayerMark&) { return true; });

    const GraphIndex ourIndex(exact);
    const GraphIndex theirIndex(other);
    std::vector<LayerMatch> matches;
    for (size_t i = 0; i < ours.size(); ++i) {
        if (partners[i] == nullptr) continue;
        const Node& own = *ours[i].node;
        const Node& twin = *partners[i]->node;
        matches.push_back({{own.name, own.input(0), resultOf(exact, ourIndex, own)},
                           {twin.name, inputLike(other, theirIndex, twin, ourIndex.producer(own.input(0))),
                            resultOf(other, theirIndex, twin)}});
    }
    return matches;
}

}  // namespace equant
