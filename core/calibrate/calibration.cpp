#include "core/calibrate/calibration.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/quant/activations.h"
#include "core/quant/weights.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kMaskedTensor{"masked-tensor",
                                "The tensor '%1' holds a mask or infinite values, so it stays in float."};
constexpr Message kUnlikeRanges{
    "unlike-ranges",
    "It joins values up to %1 with values up to %2. One scale would erase the small ones, so it stays in float."};
constexpr Message kBiasProtected{
    "bias-protected",
    "A nearly dead filter would have overflowed its integer bias, so that filter's weight scale was widened."};

/// With ranges this far apart, the smaller part would keep fewer than four of its eight bits.
constexpr float kUnlikeRatio = 16;

/// A mask adds a huge negative number to some values, which leaves a wide gap between them and all the others.
bool isMasked(const TensorStatistics& statistics) {
    if (statistics.nonFinite > 0) return true;
    const float lowest = statistics.range.min;
    if (lowest > -1000 || statistics.range.max > -lowest / 16) return false;
    const Histogram& histogram = statistics.histogram;
    const float all = Range().min;
    return histogram.shareOutside({lowest * 0.1F, all}) == histogram.shareOutside({lowest * 0.45F, all});
}

/// Whether a Concat's parts are told apart again before any layer reads them; a layer would need one scale anyway.
bool feedsLayerDirectly(const GraphIndex& index, const std::string& tensor) {
    return std::ranges::any_of(index.consumers(tensor), [&](const Node* reader) {
        return isWeightedOp(*reader) || (reader->is({"Relu", "MaxPool", "Resize", "Concat", "Pad", "AveragePool",
                                                     "GlobalAveragePool", "Flatten"}) &&
                                         feedsLayerDirectly(index, reader->output()));
    });
}

/// Behind a Mul by one factor for each channel, each channel saturates what reads it at a value of its own.
Range usefulHull(const Graph& graph, const GraphIndex& index, const std::string& tensor, const Statistics& statistics) {
    Range useful = usefulRange(graph, index, tensor);
    const Node* next = index.soleConsumer(tensor);
    if (next == nullptr || !next->is("Mul") || constantOperand(graph, *next) != 1 || !statistics.contains(tensor))
        return useful;
    const TensorStatistics& seen = *statistics.at(tensor);
    const auto factors = perChannelValues(graph.constants.at(next->input(1)), graph.rankOf(tensor).value_or(0),
                                          seen.channelAxis, seen.channels.size());
    if (!factors || factors->empty() || std::ranges::min(*factors) <= 0 || !std::isfinite(useful.min)) return useful;
    const float floor = usefulRange(graph, index, next->output()).min;
    useful.min = 0;
    for (size_t c = 0; c < factors->size(); ++c)
        useful.min = std::min(useful.min, std::max(seen.channels[c].range.min, floor / (*factors)[c]));
    return useful;
}

/// Adds the tensors that one scale cannot serve, and says why.
void findUnusable(const Graph& graph, const Plan& plan, const Statistics& statistics, PlacementOptions& placement,
                  std::vector<Diagnostic>& reasons) {
    NameSet& tensors = placement.floatTensors;
    const GraphIndex index(graph);
    for (const std::string& tensor : sourcesOf(plan)) {
        if (const Range seen = statistics.at(tensor)->range; seen.empty() || seen.magnitude() == 0)
            placement.unseenTensors.insert(tensor);
        if (!isMasked(*statistics.at(tensor)) || !tensors.insert(tensor).second) continue;
        const Node* producer = index.producer(tensor);
        reasons.push_back(note(kMaskedTensor, tensor).at(producer != nullptr ? producer->name : ""));
    }
    for (const Node& node : graph.nodes) {
        if (!node.is("Concat") || plan.node(node.name) == nullptr || feedsLayerDirectly(index, node.output())) continue;
        Range magnitudes;
        for (const std::string& part : node.inputs) {
            const float magnitude = statistics.contains(part) ? statistics.at(part)->range.magnitude() : 0;
            if (magnitude > 0) magnitudes = magnitudes.united({magnitude, magnitude});
        }
        if (magnitudes.max > magnitudes.min * kUnlikeRatio && tensors.insert(node.output()).second) {
            reasons.push_back(
                note(kUnlikeRanges, fmt::format("{:.3g}", magnitudes.max), fmt::format("{:.3g}", magnitudes.min))
                    .at(node.name));
        }
    }
}

Names watchedBy(const Graph& graph, const Plan& plan, const PlacementOptions& placement) {
    Names watched = sourcesOf(plan);
    for (const Node& node : graph.nodes) {
        // Weight scales go by the layer's input, also where that stays in float.
        if (plan.node(node.name) != nullptr && placement.activations == Precision::Float)
            watched.push_back(node.input(0));
    }
    return watched;
}

}  // namespace

Names tensorsToWatch(const Graph& graph, const Target& target, const PlacementOptions& placement) {
    return watchedBy(graph, placeQuantizers(graph, target, placement), placement);
}

Names sourcesOf(const Plan& plan) {
    Names tensors;
    for (const auto& [id, group] : plan.groups) {
        if (group.scheme.precision != Precision::Float)
            tensors.insert(tensors.end(), group.sources.begin(), group.sources.end());
    }
    return tensors;
}

TensorStatistics statisticsOf(const ScaleGroup& group, const Statistics& statistics) {
    TensorStatistics total;
    for (const std::string& tensor : group.sources) {
        if (!statistics.contains(tensor)) continue;
        if (total.samples == 0) total.channelAxis = statistics.at(tensor)->channelAxis;
        total.merge(*statistics.at(tensor));
    }
    if (group.sources.size() > 1) total.channels.clear();
    return total;
}

Proposal proposeFor(const Graph& graph, const GraphIndex& index, const ScaleGroup& group, const Statistics& statistics,
                    const CalibrationOptions& options) {
    const TensorStatistics total = statisticsOf(group, statistics);
    Range useful;
    // Inputs get no room beyond what was seen: they mostly have natural limits, and often lie on a grid of their own.
    Range possible;
    const bool isWide = group.scheme.precision == Precision::Int16;
    bool holdsConstant = false;
    float bound = Range().min;
    for (const std::string& tensor : group.sources) {
        useful = useful.united(usefulHull(graph, index, tensor, statistics));
        possible =
            possible.united(graph.isInput(tensor) && !isWide ? total.range : possibleRange(graph, index, tensor));
        holdsConstant |= graph.constant(tensor) != nullptr;
        const Node* producer = index.producer(tensor);
        if (producer != nullptr && producer->is("Min"))
            bound = std::min(bound, passRange(graph, *producer).value_or(Range::unbounded()).max);
    }
    useful = useful.clampedTo(possible.withZero());
    // Stopping at the lowest bound lets the quantizer's clamp stand in for all of them.
    if (bound > 0 && !isWide && (!options.unfusedBounds || total.range.max < 1.25F * bound))
        useful.max = std::min(useful.max, bound);
    return proposeRange(total, group.scheme, holdsConstant ? CalibrationOptions{kMinMax} : options, useful);
}

Plan calibrate(const Graph& graph, const Target& target, PlacementOptions placement, const CalibrationOptions& options,
               Statistics& statistics, const Samples& samples, const Context& context) {
    Plan plan;
    std::vector<Diagnostic> reasons;
    const auto unusable = [&] { return placement.floatTensors.size() + placement.unseenTensors.size(); };
    for (size_t before = SIZE_MAX; before != unusable();) {
        plan = placeQuantizers(graph, target, placement);
        const Names watched = options.weightSearch ? watchedBy(graph, plan, placement) : sourcesOf(plan);
        collectMissing(statistics, graph, watched, samples, before == SIZE_MAX ? context : context.quiet());
        before = unusable();
        findUnusable(graph, plan, statistics, placement, reasons);
    }
    plan.leftInFloat.insert(plan.leftInFloat.end(), reasons.begin(), reasons.end());

    const GraphIndex index(graph);
    std::vector<ScaleGroup*> open;
    for (auto& [id, group] : plan.groups) {
        if (group.chooser == Chooser::Calibrator && group.scheme.precision != Precision::Float) open.push_back(&group);
    }
    context.quiet().forEach(open.size(), [&](size_t i, size_t) {
        open[i]->adopt(proposeFor(graph, index, *open[i], statistics, options));
    });
    if (options.weightSearch)
        chooseWeightScales(graph, plan, statistics, *options.weightSearch, !options.correctsBias, context.quiet());
    for (const std::string& node : protectBiases(graph, plan)) plan.notes.push_back(note(kBiasProtected).at(node));
    return plan;
}

}  // namespace equant
