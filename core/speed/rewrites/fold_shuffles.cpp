#include "core/graph/layer.h"
#include "core/runtime/session.h"
#include "core/speed/rewrite.h"

#include <numeric>

// A channel shuffle is spelled as reshapes and transposes, which pull a tensor out of the kernels' layout and back.
// A convolution that reads the result can instead read the shuffle's input, with its weights in another order.
namespace equant {
namespace {

/// Each value names its own position, and float32 counts exactly up to here.
constexpr size_t kMostPositions = 1 << 24;

bool onlyMoves(const Graph& graph, const Node& node) {
    return node.is({"Reshape", "Transpose", "Gather", "Split", "Slice", "Squeeze", "Unsqueeze"}) &&
           std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                       [&](const std::string& name) { return name.empty() || graph.constant(name) != nullptr; });
}

/// The channel of `source` that each channel of `result` is; empty unless whole channels are all that moves.
std::vector<size_t> channelsBehind(const Graph& graph, const ValueInfo& source, const std::string& result) {
    const ValueInfo target = graph.info(result);
    if (!source.isStatic() || !target.isStatic() || source.shape->size() != target.shape->size() ||
        !std::equal(source.shape->begin() + 2, source.shape->end(), target.shape->begin() + 2) ||
        source.shape->at(0) != target.shape->at(0) || elementCount(*source.shape) > kMostPositions)
        return {};
    std::vector<float> positions(elementCount(*source.shape));
    std::iota(positions.begin(), positions.end(), 0.F);
    const Tensor moved = Session(graph.extract({result}, {source}), Execution::Literal)
                             .run({{source.name, Tensor(*source.shape, positions)}})
                             .at(result);
    const AxisView view = AxisView::of(moved.shape(), 1);
    std::vector<size_t> channels;
    for (size_t c = 0; c < view.channels; ++c) channels.push_back(size_t(moved.floats()[c * view.inner]) / view.inner);
    for (size_t i = 0; i < moved.size(); ++i) {
        const size_t row =
            i / view.inner / view.channels * source.shape->at(1) + channels[i / view.inner % view.channels];
        if (size_t(moved.floats()[i]) != row * view.inner + i % view.inner) return {};
    }
    return channels;
}

Tensor withInputsAt(const Tensor& weights, const std::vector<size_t>& channels, int64_t count) {
    const AxisView view = AxisView::of(weights.shape(), 1);
    Shape shape = weights.shape();
    shape[1] = count;
    std::vector<float> values(elementCount(shape));
    for (size_t i = 0; i < weights.size(); ++i) {
        const size_t run = i / view.inner;
        values[(run / view.channels * count + channels[run % view.channels]) * view.inner + i % view.inner] +=
            weights.floats()[i];
    }
    return {shape, std::move(values)};
}

bool foldShuffles(Graph& graph, Plan& plan) {
    const Graph before = graph;
    const GraphIndex index(before);
    bool changed = false;
    for (Node& node : graph.nodes) {
        if (!node.is("Conv") || node.integer("group", 1) != 1 || !Layer::of(graph, node)) continue;
        std::string source = node.input(0);
        bool shuffles = false;
        for (const Node* mover = index.producer(source); mover != nullptr && onlyMoves(before, *mover);
             mover = index.producer(source)) {
            shuffles |= mover->is({"Transpose", "Gather"});
            source = mover->input(0);
        }
        const auto channels =
            shuffles ? channelsBehind(before, before.info(source), node.input(0)) : std::vector<size_t>();
        const bool isQuantized = plan.group(node.input(0)) != nullptr;
        if (channels.empty() || (isQuantized && plan.group(source) != plan.group(node.input(0)))) continue;
        rearrangeWeights(graph, plan, node, [&](const Tensor& weights) {
            return withInputsAt(weights, channels, before.info(source).shape->at(1));
        });
        node.inputs[0] = source;
        changed = true;
    }
    if (changed) graph.prune();
    return changed;
}

}  // namespace

Rewrite foldShufflesRewrite() { return {.name = "fold-shuffles", .addsNoise = true, .beforeLowering = foldShuffles}; }

}  // namespace equant
