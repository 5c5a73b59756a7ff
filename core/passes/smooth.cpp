#include "core/passes/smooth.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/graph/patterns.h"
#include "core/graph/twins.h"
#include "core/passes/attention_rows.h"
#include "core/passes/smoothing_choice.h"

#include <utility>

namespace equant {
namespace {

constexpr Message kSmoothed{"smoothed",
                            "%1 tensors were smoothed, with strengths from %2 to %3. That added %4 operators."};

/// What a change must promise: one that folds into a normalization, and each operator that another adds.
constexpr double kFoldedWorthDb = 0.2;
constexpr double kOperatorWorthDb = 1.5;

/// With fewer, a channel's range is a guess, and evening the ranges out makes new samples clip.
constexpr uint64_t kFewestValuesToSmooth = 64;

/// A tensor that matrix layers read.
struct Site {
    std::string tensor;
    Names layers;
    std::optional<Smoothing> smoothing;
};

std::vector<Site> findSites(const Graph& graph, const Plan& plan) {
    // Outside a transformer, only the input's features can be in units of their own.
    const NameSet first = firstLayersOf(graph);
    const bool isTransformer = !countPatterns(graph).empty();
    // Between two layers the channels are left to equalization, which needs no operator for it.
    NameSet behindLayers;
    for (const auto& [name, planned] : plan.nodes) {
        if (planned.weights && !planned.outputs.empty()) behindLayers.insert(plan.groupIds.at(planned.outputs[0]));
    }
    std::vector<Site> sites;
    for (const Node& node : graph.nodes) {
        const std::string& input = node.input(0);
        const NodePlan* planned = plan.active(node.name);
        const bool suits = first.contains(node.name) ? !node.is("ConvTranspose") && node.integer("group", 1) == 1
                                                     : isTransformer && node.is({"MatMul", "Gemm"});
        if (!suits || !Layer::of(graph, node) || planned == nullptr || graph.constants.contains(input)) continue;
        const bool hasCoarseWeights = planned->weights && planned->weights->scheme.precision == Precision::Int4;
        if (plan.quantizer(input) ? behindLayers.contains(plan.groupIds.at(input)) : !hasCoarseWeights) continue;
        const auto known = std::ranges::find(sites, input, &Site::tensor);
        (known != sites.end() ? *known : sites.emplace_back(Site{input})).layers.push_back(node.name);
    }
    return sites;
}

/// The operands of a normalization that hold its gain and its offset.
struct AffineTail {
    std::string gainNode;
    size_t gainSlot = 1;
    std::string offsetNode;  ///< empty if it has no offset
    size_t offsetSlot = 2;
    Names views;  ///< its result, and each reshaping of that up to the site
};

/// The site's tensor and those that it is reshaped from; none if anything but its layers sees their values.
Names privateViewsOf(const Graph& graph, const GraphIndex& index, const Site& site) {
    Names views{site.tensor};
    for (Names readers = site.layers;;) {
        const auto isExpected = [&](const Node* reader) {
            return reader->is("Shape") || contains(readers, reader->name);
        };
        const Node* source = index.producer(views.back());
        if (source == nullptr || graph.isOutput(views.back()) ||
            !std::ranges::all_of(index.consumers(views.back()), isExpected))
            return {};
        if (!source->is({"Reshape", "Flatten"})) return views;
        readers = {source->name};
        views.push_back(source->input(0));
    }
}

/// Where a site's smoothing can be folded in. A reshaping between two last axes of one size keeps the channels.
std::optional<AffineTail> affineTailOf(const Graph& graph, const GraphIndex& index, const Site& site, size_t channels) {
    AffineTail tail{.views = privateViewsOf(graph, index, site)};
    if (tail.views.empty() || index.node(site.layers[0]).is("Conv")) return {};
    const Node* last = index.producer(tail.views.back());
    const auto holdsChannels = [&](const Node& node, size_t slot) {
        const Tensor* values = graph.constant(node.input(slot));
        return values != nullptr && values->type() == DataType::Float && values->shape() == Shape{int64_t(channels)};
    };
    if (last->is({"LayerNormalization", "RMSNormalization"}) && holdsChannels(*last, 1)) {
        tail.gainNode = last->name;
        if (last->input(2).empty()) return tail;
        tail.offsetNode = last->name;
        return holdsChannels(*last, 2) ? std::optional(tail) : std::nullopt;
    }
    if (const auto slot = last->is("Add") ? constantOperand(graph, *last) : std::nullopt) {
        if (!holdsChannels(*last, *slot) || index.soleConsumer(last->input(1 - *slot)) == nullptr) return {};
        tail.offsetNode = last->name;
        tail.offsetSlot = *slot;
        last = index.producer(last->input(1 - *slot));
    }
    const auto slot = last != nullptr && last->is("Mul") ? constantOperand(graph, *last) : std::nullopt;
    if (!slot || !holdsChannels(*last, *slot)) return {};
    tail.gainNode = last->name;
    tail.gainSlot = *slot;
    return tail;
}

Tensor inputsByOutputs(const Graph& graph, const Layer& layer) {
    const Tensor& weights = graph.constants.at(layer.weight);
    if (!layer.rowsAreOutputs) return weights;
    if (weights.rank() == 2) return weights.transposed({1, 0});
    const auto inputs = int64_t(layer.columns);
    return weights.reshaped({int64_t(layer.rows), inputs, int64_t(layer.kernel)})
        .transposed({1, 0, 2})
        .reshaped({inputs, int64_t(layer.rows * layer.kernel)});
}

std::optional<Smoothing> smoothingFor(const Graph& graph, const GraphIndex& index, const Plan& plan, const Site& site,
                                      const TensorStatistics& input, const SmoothOptions& options) {
    if (input.valuesPerChannel < kFewestValuesToSmooth && !options.strength) return {};
    std::vector<SmoothedLayer> layers;
    bool canShift = true;
    for (const std::string& name : site.layers) {
        const Node& node = index.node(name);
        const Layer layer = Layer::of(graph, node).value();
        const bool seesChannels = input.channelAxis == layer.channelAxis || node.is("Gemm");
        if (input.channels.size() != layer.inputs() || !seesChannels || input.nonFinite > 0) return {};
        canShift &= seesWholeInputEverywhere(node);
        const auto& weights = plan.nodes.at(name).weights;
        layers.push_back({inputsByOutputs(graph, layer), weights ? bitsOf(weights->scheme.precision) : 0,
                          weights && weights->axis, weights ? size_t(weights->blockSize) : 0});
    }
    const auto scheme = plan.quantizer(site.tensor) ? std::optional(plan.group(site.tensor)->scheme) : std::nullopt;
    const auto tail = affineTailOf(graph, index, site, input.channels.size());
    Smoothing best = chooseSmoothing(input, scheme, layers, false, options.strength);
    double worthDb = tail ? kFoldedWorthDb : kOperatorWorthDb;
    // Bias correction does as much for a float tensor as a Sub would.
    if (canShift && (tail ? !tail->offsetNode.empty() : scheme.has_value())) {
        Smoothing shifted = chooseSmoothing(input, scheme, layers, true, options.strength);
        if (shifted.gainDb > best.gainDb + worthDb) {
            best = std::move(shifted);
            worthDb *= 2;
        }
    }
    return options.strength || best.gainDb >= worthDb ? std::optional(std::move(best)) : std::nullopt;
}

class SiteRewriter {
public:
    explicit SiteRewriter(Graph& graph) : m_graph(graph), m_names(graph) {}

    void rewrite(const Site& site) {
        const Smoothing& smoothing = *site.smoothing;
        std::vector<float> factors(smoothing.scales.size());
        std::ranges::transform(smoothing.scales, factors.begin(), [](float scale) { return 1 / scale; });
        std::string smoothed = site.tensor;
        const auto tail = affineTailOf(m_graph, GraphIndex(m_graph), site, factors.size());
        if (tail && (smoothing.shifts.empty() || !tail->offsetNode.empty())) {
            fold(tail->gainNode, tail->gainSlot, {}, factors);
            if (!tail->offsetNode.empty()) fold(tail->offsetNode, tail->offsetSlot, smoothing.shifts, factors);
            report.changedTensors.insert(tail->views.begin(), tail->views.end());
            report.changedTensors.insert(m_graph.node(tail->gainNode).output());
        } else {
            const int rank = m_graph.constants.at(m_graph.node(site.layers[0]).input(1)).rank();
            if (!smoothing.shifts.empty())
                smoothed = append("Sub", smoothed, "/centred", perChannelTensor(smoothing.shifts, rank, 1));
            smoothed = append("Mul", smoothed, "/smoothed", perChannelTensor(factors, rank, 1));
        }
        for (const std::string& name : site.layers) {
            m_graph.node(name).inputs[0] = smoothed;
            compensate(name, smoothing);
        }
    }

    PassReport report;
    size_t addedOperators = 0;

private:
    void fold(const std::string& name, size_t slot, std::span<const float> shifts, std::span<const float> factors) {
        std::string& operand = m_graph.node(name).inputs[slot];
        std::vector<float> values = m_graph.constants.at(operand).toFloats();
        for (size_t c = 0; c < values.size(); ++c)
            values[c] = (values[c] - (shifts.empty() ? 0 : shifts[c])) * factors[c];
        // Other nodes may share the constant.
        operand = m_names.fresh(operand + "/smoothed");
        m_graph.constants[operand] = Tensor::list(std::move(values));
        report.changedNodes.insert(name);
    }

    std::string append(const std::string& op, const std::string& input, const std::string& suffix,
                       const Tensor& values) {
        const Node node{m_names.fresh(input + suffix + "/" + op),
                        op,
                        {input, m_names.fresh(input + suffix + "/by")},
                        {m_names.fresh(input + suffix)}};
        m_graph.constants[node.input(1)] = values;
        m_graph.nodes.insert(m_graph.nodes.begin(), node);
        ++addedOperators;
        return node.output();
    }

    void compensate(const std::string& name, const Smoothing& smoothing) {
        const Layer layer = Layer::of(m_graph, m_graph.node(name)).value();
        std::vector<double> lost(layer.outputs());
        if (!smoothing.shifts.empty()) {
            layer.forEachRun(m_graph.constants.at(layer.weight).floats(), [&](auto run, size_t output, size_t input) {
                for (const float weight : run) lost[output] += double(weight) * smoothing.shifts[input];
            });
        }
        layer.scaleInputs(m_graph, smoothing.scales);
        report.changedNodes.insert(name);
        if (smoothing.shifts.empty()) return;
        report.changedTensors.insert(m_graph.node(name).output());
        shiftBias(m_graph, name, std::vector<float>(lost.begin(), lost.end()), m_names);
    }

    Graph& m_graph;
    NameSource m_names;
};

/// Sites whose layers have the same weights need the same scales. One whose weights have other readers gets none.
std::vector<std::vector<Site*>> alikeSites(const Graph& graph, std::vector<Site>& sites) {
    const Twins twins(graph);
    const GraphIndex index(graph);
    std::map<std::vector<const Twins::Readers*>, std::vector<Site*>> byWeights;
    std::vector<std::vector<Site*>> groups;
    for (Site& site : sites) {
        std::vector<const Twins::Readers*> tied;
        for (const std::string& name : site.layers) {
            const Node& layer = index.node(name);
            if (twins.isTied(graph, layer)) tied.push_back(twins.readersOf(graph.constants.at(layer.input(1))));
        }
        (tied.empty() ? groups.emplace_back() : byWeights[tied]).push_back(&site);
    }
    for (const auto& [tied, group] : byWeights) {
        const auto isWhole = [size = group.size()](const Twins::Readers* one) {
            return one->count == size && one->lookups == 0;
        };
        if (std::ranges::all_of(tied, isWhole)) groups.push_back(group);
    }
    return groups;
}

}  // namespace

void rescaleInputs(Graph& graph, const Names& layers, std::vector<float> scales) {
    SiteRewriter(graph).rewrite({graph.node(layers[0]).input(0), layers, Smoothing{std::move(scales)}});
    graph.sort();
}

PassReport smoothActivations(Graph& graph, const SmoothOptions& options, const SmoothingSetting& setting,
                             const Context& context) {
    // A range that is taken at run time suffers from outliers as a fixed one does.
    PlacementOptions placement = setting.placement;
    if (std::exchange(placement.isDynamic, false)) placement.activations = Precision::Int8;
    const Plan plan = placeQuantizers(graph, setting.target, placement);
    std::vector<Site> sites = findSites(graph, plan);
    const auto peaks = addRowPeaks(graph, setting.placement.isDynamic || countPatterns(graph).empty() ? Plan() : plan);
    if (sites.empty() && peaks.empty()) return {};
    Names inputs;
    for (const Site& site : sites) inputs.push_back(site.tensor);
    for (const auto& [mix, peak] : peaks) inputs.push_back(peak);
    Statistics statistics = setting.statistics;
    collectMissing(statistics, graph, inputs, setting.samples, context.part(0, 0.8));

    const GraphIndex index(graph);
    const auto groups = alikeSites(graph, sites);
    context.part(0.8, 1).forEach(groups.size(), [&](size_t i, size_t) {
        TensorStatistics input = *statistics.at(groups[i][0]->tensor);
        for (const Site* site : std::span(groups[i]).subspan(1)) input.merge(*statistics.at(site->tensor));
        const auto smoothing = smoothingFor(graph, index, plan, *groups[i][0], input, options);
        for (Site* site : groups[i]) site->smoothing = smoothing;
    });
    std::erase_if(sites, [](const Site& site) { return !site.smoothing; });
    SiteRewriter rewriter(graph);
    Range strengths;
    for (const Site& site : sites) {
        rewriter.rewrite(site);
        strengths = strengths.united({float(site.smoothing->strength), float(site.smoothing->strength)});
    }
    if (!sites.empty()) {
        rewriter.report.notes.push_back(note(kSmoothed, sites.size(), formatDecimal(strengths.min),
                                             formatDecimal(strengths.max), rewriter.addedOperators));
    }
    rewriter.report.merge(rescaleAttentionRows(graph, peaks, statistics));
    graph.prune();
    inferShapes(graph);
    return std::move(rewriter.report);
}

}  // namespace equant
