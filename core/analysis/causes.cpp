#include "core/analysis/causes.h"
#include "core/base/text.h"
#include "core/calibrate/calibration.h"
#include "core/calibrate/calibrators/distribution.h"
#include "core/graph/layer.h"
#include "core/quant/activations.h"

#include <cmath>

namespace equant {
namespace {

/// A factor of four costs two bits.
constexpr double kTellingRatio = 4;
constexpr double kRareValuesRatio = 24;
/// A layer's error may lie this far below that of its weights by chance.
constexpr double kUnexplainedDb = 15;

std::optional<Diagnostic> unlikeInputsOf(const Graph& graph, const ScaleGroup& group, const Statistics& statistics) {
    for (const Node& node : graph.nodes) {
        if (!node.is("Concat") || !contains(group.members, node.output())) continue;
        Range sizes;
        for (const std::string& part : node.inputs) {
            const float size = statistics.contains(part) ? statistics.at(part)->range.magnitude() : 0;
            if (size > 0) sizes = sizes.united({size, size});
        }
        if (sizes.max > kTellingRatio * sizes.min) return note(kCauseUnlikeInputs, std::lround(sizes.max / sizes.min));
    }
    return {};
}

std::optional<Diagnostic> outlierChannelOf(const TensorStatistics& seen) {
    std::vector<std::pair<float, size_t>> sizes;
    for (size_t c = 0; c < seen.channels.size(); ++c) {
        if (const float size = seen.channels[c].range.magnitude(); size > 0) sizes.emplace_back(size, c);
    }
    std::ranges::sort(sizes);
    const float ratio = sizes.empty() ? 0 : sizes.back().first / sizes[(sizes.size() - 1) / 2].first;
    return ratio > kTellingRatio ? std::optional(note(kCauseOutlierChannel, sizes.back().second, std::lround(ratio)))
                                 : std::nullopt;
}

/// Rounding may move a value by half a step, which is no clipping.
Range reachOf(const Quantizer& quantizer) {
    return {quantizer.range().min - quantizer.scales[0], quantizer.range().max + quantizer.scales[0]};
}

}  // namespace

Diagnostic causeInTensor(const Graph& graph, const Plan& plan, const Statistics& statistics, const std::string& tensor,
                         double* snrDb) {
    const ScaleGroup& group = *plan.group(tensor);
    const TensorStatistics seen = statisticsOf(group, statistics);
    Diagnostic plain = note(kCauseSensitive, bitsOf(group.scheme.precision));
    if (seen.histogram.counts.empty()) return plain;
    const Quantizer quantizer = group.quantizer();
    Range useful;
    const GraphIndex index(graph);
    for (const std::string& source : group.sources) useful = useful.united(usefulRange(graph, index, source));
    const Range counted = seen.range.withZero().clampedTo(useful.withZero());
    const Distribution values(seen.histogram, counted);
    const double energy = values.error(Quantizer::fit(group.scheme, Range{0, 0}), 1);
    const double noise = values.error(quantizer, 1);
    if (snrDb != nullptr) *snrDb = 10 * std::log10(energy / noise);

    if (noise > 2 * values.error(quantizer, 0))
        return note(kCauseClipping, fmt::format("{:.2g}", 100 * seen.histogram.shareOutside(reachOf(quantizer))),
                    fmt::format("{:.3g}", counted.magnitude()), fmt::format("{:.3g}", group.range.magnitude()));
    if (const float ratio = group.range.magnitude() / counted.magnitude();
        ratio > kTellingRatio && std::isfinite(ratio))
        return note(kCauseWideRange, std::lround(ratio));
    if (const auto cause = unlikeInputsOf(graph, group, statistics)) return *cause;
    if (const auto cause = outlierChannelOf(seen)) return *cause;
    const double ratio =
        counted.magnitude() / std::sqrt(energy / double(seen.histogram.total() - seen.histogram.zeros));
    return ratio > kRareValuesRatio && std::isfinite(ratio) ? note(kCauseRareValues, std::lround(ratio)) : plain;
}

Diagnostic causeInWeights(const Graph& graph, const Plan& plan, const std::string& node,
                          std::optional<double> measuredDb) {
    const NodePlan* planned = plan.node(node);
    if (planned == nullptr || !planned->weights) return note(measuredDb ? kCauseOtherWeights : kCauseHiddenLayers);
    const Tensor& weights = graph.constants.at(graph.node(node).input(1));
    std::vector<float> steps = weights.toFloats();
    planned->weights->forEachRun(weights.shape(), [&](size_t offset, size_t length, size_t index) {
        for (float& value : std::span(steps).subspan(offset, length)) value /= planned->weights->scales[index];
    });
    const Layer layer = Layer::of(graph, graph.node(node)).value();
    std::vector<double> filters(layer.outputs());
    layer.forEachRun(std::span(steps), [&](std::span<float> run, size_t output, size_t) {
        for (const float value : run)
            filters[output] += double(value) * value * double(filters.size()) / double(steps.size());
    });
    std::ranges::sort(filters);
    const double squares = filters[filters.size() / 4];
    if (measuredDb && *measuredDb < 10 * std::log10(12 * squares) - kUnexplainedDb) return note(kCauseOtherWeights);
    return note(kCauseCoarseWeights, formatDecimal(std::sqrt(squares)));
}

std::optional<double> clippedPercent(const Plan& plan, const Statistics& statistics, const Names& tensors) {
    std::optional<double> most;
    for (const std::string& tensor : tensors) {
        const auto quantizer = plan.quantizer(tensor);
        const TensorStatistics seen = quantizer ? statisticsOf(*plan.group(tensor), statistics) : TensorStatistics();
        if (!seen.histogram.counts.empty())
            most = std::max(most.value_or(0), 100 * seen.histogram.shareOutside(reachOf(*quantizer)));
    }
    return most;
}

}  // namespace equant
