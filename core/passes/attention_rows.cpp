#include "core/passes/attention_rows.h"

#include "core/graph/patterns.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kRowsRescaled{"attention-rows-rescaled",
                                "In %1 attention blocks, each row of weights is scaled up to the whole grid."};

constexpr double kRowsWorthDb = 6;
constexpr int64_t kAxesAsInputOpset = 18;

/// Only a Softmax over the rows themselves makes sure that each has a weight above zero.
bool readsWholeRows(const Graph& graph, const GraphIndex& index, const Attention& attention) {
    const Node* source = index.producer(attention.mix->input(0));
    while (source != nullptr && source->is("Cast")) source = index.producer(source->input(0));
    const int64_t axis = attention.softmax->integer("axis", -1);
    return source == attention.softmax && (axis == -1 || axis + 1 == graph.rankOf(source->output()));
}

/// The rounding noise of a row shrinks with its peak.
double gainOfRescalingDb(const TensorStatistics& peaks) {
    double squares = 0;
    for (size_t bin = 0; bin < peaks.histogram.counts.size(); ++bin)
        squares += double(peaks.histogram.counts[bin]) * std::pow(peaks.histogram.centre(bin), 2);
    return squares > 0 ? 10 * std::log10(std::pow(peaks.range.max, 2) * double(peaks.histogram.total()) / squares) : 0;
}

}  // namespace

std::map<std::string, std::string> addRowPeaks(Graph& graph, const Plan& plan) {
    const GraphIndex index(graph);
    NameSource names(graph);
    std::map<std::string, std::string> peaks;
    std::vector<Node> added;
    for (const Attention& attention : findAttention(graph, index)) {
        const Node& mix = *attention.mix;
        if (plan.active(mix.name) == nullptr || !readsWholeRows(graph, index, attention)) continue;
        Node peak{names.fresh(mix.name + "/row_peak"),
                  "ReduceMax",
                  {mix.input(0)},
                  {names.fresh(mix.input(0) + "/row_peaks")}};
        if (graph.opset() < kAxesAsInputOpset) {
            peak.attributes["axes"] = Shape{-1};
        } else {
            peak.inputs.push_back(names.fresh(peak.name + "/axes"));
            graph.constants[peak.input(1)] = Tensor::list(Shape{-1});
        }
        peaks[mix.name] = peak.output();
        added.push_back(std::move(peak));
    }
    graph.nodes.insert(graph.nodes.begin(), added.begin(), added.end());
    graph.sort();
    return peaks;
}

PassReport rescaleAttentionRows(Graph& graph, const std::map<std::string, std::string>& peaks,
                                const Statistics& statistics) {
    NameSource names(graph);
    PassReport report;
    for (const auto& [name, peak] : peaks) {
        if (gainOfRescalingDb(*statistics.at(peak)) < kRowsWorthDb) continue;
        Node& mix = graph.node(name);
        const Node before{
            names.fresh(name + "/scale_rows"), "Div", {mix.input(0), peak}, {names.fresh(mix.input(0) + "/scaled")}};
        const Node after{
            names.fresh(name + "/unscale_rows"), "Mul", {names.fresh(mix.output() + "/scaled"), peak}, mix.outputs};
        mix.inputs[0] = before.output();
        mix.outputs = {after.input(0)};
        graph.nodes.insert(graph.nodes.begin(), {before, after});
        report.changedNodes.insert(name);
    }
    graph.sort();
    if (!report.changedNodes.empty()) report.notes.push_back(note(kRowsRescaled, report.changedNodes.size()));
    return report;
}

}  // namespace equant
