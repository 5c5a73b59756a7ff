#include "core/passes/clean_channels.h"

#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/quant/activations.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kChannelsCleaned{
    "channels-cleaned", "Weights up to %1 belonged to channels that never varied; its largest weight is now %2."};

/// A channel counts as constant if it moves the layer's output by less than this share of what a typical one does.
constexpr float kNegligible = 1e-4F;
/// Smaller gains are not worth the risk that a channel wakes up on other data.
constexpr float kWorthShrinking = 1.25F;

const TensorStatistics* channelsOf(const Statistics& statistics, const std::string& tensor, const Layer& layer,
                                   size_t count) {
    const auto found = statistics.find(tensor);
    const bool fits = found != statistics.end() && found->second->channels.size() == count &&
                      found->second->channelAxis == layer.channelAxis;
    return fits ? found->second.get() : nullptr;
}

/// The output of the Relu or Clip(0, ...) that alone reads the layer; "" if there is none.
std::string rectifiedOutput(const Graph& graph, const GraphIndex& index, const Node& node) {
    const Node* next = index.soleConsumer(node.output());
    return next != nullptr && passRange(graph, *next).value_or(Range()).min == 0 ? next->output() : "";
}

/// The value of each input channel whose weights can change without changing the result.
std::vector<std::optional<float>> constantInputs(const Graph& graph, const Node& node, const Layer& layer,
                                                 const TensorStatistics* input) {
    std::vector<std::optional<float>> constants(layer.inputs());
    if (input == nullptr) return constants;
    std::vector<float> effects = layer.inputRanges(graph);
    for (size_t c = 0; c < effects.size(); ++c)
        effects[c] *= input->channels[c].range.max - input->channels[c].range.min;
    std::vector<float> sorted = effects;
    std::ranges::sort(sorted);
    for (size_t c = 0; c < effects.size(); ++c) {
        const bool isZero = input->channels[c].range.magnitude() == 0;
        if (effects[c] <= kNegligible * sorted[sorted.size() / 2] && (isZero || seesWholeInputEverywhere(node)))
            constants[c] = float(input->mean(c));
    }
    return constants;
}

bool cleanLayer(Graph& graph, const Node& node, const TensorStatistics* input, const TensorStatistics* output,
                std::vector<float>& shift) {
    const Layer layer = Layer::of(graph, node).value();
    const auto constants = constantInputs(graph, node, layer, input);
    const auto isDead = [&](size_t channel) {
        return output != nullptr && output->channels[channel].range.magnitude() == 0;
    };
    std::vector<float> weights = graph.constants.at(layer.weight).toFloats();
    std::vector<float> live(layer.outputs());
    float largestLive = 0;
    layer.forEachRun(std::span(weights), [&](auto run, size_t out, size_t in) {
        if (constants[in]) return;
        live[out] = std::max(live[out], Range::of(run).magnitude());
        if (!isDead(out)) largestLive = std::max(largestLive, live[out]);
    });
    if (largestLive == 0) return false;

    bool changed = false;
    shift.assign(layer.outputs(), 0);
    layer.forEachRun(std::span(weights), [&](auto run, size_t out, size_t in) {
        const float limit = live[out] > 0 ? live[out] : largestLive;
        if (!constants[in] || Range::of(run).magnitude() <= kWorthShrinking * limit) return;
        for (float& weight : run) {
            shift[out] += (weight - std::clamp(weight, -limit, limit)) * *constants[in];
            weight = std::clamp(weight, -limit, limit);
        }
        changed = true;
    });
    if (changed) graph.constants[layer.weight] = Tensor(graph.constants.at(layer.weight).shape(), std::move(weights));

    // Scaling a filter that never fires keeps its sign, so it stays dead.
    std::vector<float> factors(layer.outputs(), 1);
    for (size_t out = 0; out < factors.size(); ++out) {
        if (isDead(out) && live[out] > kWorthShrinking * largestLive) factors[out] = largestLive / live[out];
        shift[out] *= factors[out];
    }
    if (std::ranges::min(factors) == 1) return changed;
    layer.scaleOutputs(graph, factors);
    return true;
}

}  // namespace

PassReport cleanChannels(Graph& graph, Statistics& statistics, const Samples& samples, const Context& context) {
    const Graph before = graph;
    const GraphIndex index(before);
    Names watched;
    for (const Node& node : before.nodes) {
        if (Layer::of(before, node))
            watched.insert(watched.end(), {node.input(0), rectifiedOutput(before, index, node)});
    }
    std::erase(watched, "");
    collectMissing(statistics, before, watched, samples, context);

    const NameSet tied = tiedLayers(graph);
    PassReport report;
    NameSource names(graph);
    for (const Node& node : before.nodes) {
        const auto layer = Layer::of(before, node);
        std::vector<float> shift;
        if (!layer || tied.contains(node.name) ||
            !cleanLayer(graph, node, channelsOf(statistics, node.input(0), *layer, layer->inputs()),
                        channelsOf(statistics, rectifiedOutput(before, index, node), *layer, layer->outputs()),
                        shift)) {
            continue;
        }
        if (Range::of(shift).magnitude() > 0) shiftBias(graph, node.name, shift, names);
        report.changedNodes.insert(node.name);
        report.changedTensors.insert(node.output());
        const auto largest = [&](const Graph& in) {
            return fmt::format("{:.3g}", Range::of(in.constants.at(layer->weight).floats()).magnitude());
        };
        if (largest(before) != largest(graph))
            report.notes.push_back(note(kChannelsCleaned, largest(before), largest(graph)).at(node.name));
    }
    graph.prune();
    return report;
}

}  // namespace equant
