#include "core/passes/split_layers.h"

#include "core/base/random.h"
#include "core/graph/layer.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kNothingToSplit{"split-no-nodes", "No layer was named for the split.", "Name at least one."};
constexpr Message kSplitOperator{"split-operator", "A %1 cannot be split.",
                                 "Name a Conv, ConvTranspose, Gemm or MatMul."};
constexpr Message kSplitQuantized{"split-quantized", "It is already quantized, so it cannot be split.",
                                  "Split the float model."};
constexpr Message kSplitComputedWeight{"split-computed-weight",
                                       "Its weight is not a float32 constant, so it cannot be split.",
                                       "Export the model with constant folding."};
constexpr Message kNoLargeWeight{"split-no-large-weight",
                                 "It was not split: its largest weight, %1, is not above the threshold of %2."};

void requireSplittable(const Graph& graph, const GraphIndex& index, const Node& node) {
    const auto refuse = [&](const Diagnostic& reason) { throw Error(reason.in(graph.file).at(node.name)); };
    const Node* weightSource = index.producer(node.input(1));
    if (node.is({"QLinearConv", "QLinearMatMul", "ConvInteger", "MatMulInteger"})) refuse(failure(kSplitQuantized));
    if (!isWeightedOp(node)) refuse(failure(kSplitOperator, node.op));
    if (weightSource != nullptr && weightSource->op == "DequantizeLinear") refuse(failure(kSplitQuantized));
    if (!Layer::of(graph, node)) refuse(failure(kSplitComputedWeight));
}

}  // namespace

double halfOfLargestWeight(const Graph& graph, const Node& node) {
    const auto layer = Layer::of(graph, node);
    return layer ? std::ranges::max(layer->outputRanges(graph)) / 2 : 0;
}

PassReport splitLayers(Graph& graph, const SplitOptions& options, uint64_t seed) {
    if (options.nodes.empty()) throw Error(failure(kNothingToSplit));
    const GraphIndex index(graph);
    for (const std::string& name : options.nodes) requireSplittable(graph, index, graph.node(name));

    PassReport report;
    NameSource names(graph);
    Random random(seed);
    for (const std::string& name : NameSet(options.nodes.begin(), options.nodes.end())) {
        Node& node = graph.node(name);
        const Tensor weight = graph.constants.at(node.input(1));
        std::vector<float> rest = weight.toFloats();
        std::vector<float> part(rest.size());
        float largest = 0;
        for (size_t i = 0; i < rest.size(); ++i) {
            largest = std::max(largest, std::abs(rest[i]));
            if (std::abs(rest[i]) <= options.threshold) continue;
            part[i] = rest[i] * (options.method == SplitMethod::Balance ? 0.5F : random.unit());
            rest[i] -= part[i];
        }
        if (largest <= options.threshold) {
            report.notes.push_back(note(kNoLargeWeight, fmt::format("{:.3g}", largest), options.threshold).at(name));
            continue;
        }
        Node twin = node;
        twin.name = names.fresh(name + "/split");
        twin.inputs = {node.input(0), names.fresh(node.input(1) + "/split")};
        twin.outputs = {names.fresh(node.output() + "/split")};
        const Node sum{
            names.fresh(name + "/sum"), "Add", {names.fresh(node.output() + "/rest"), twin.output()}, node.outputs};
        node.inputs[1] = names.fresh(node.input(1) + "/rest");
        node.outputs = {sum.input(0)};
        graph.constants[node.input(1)] = Tensor(weight.shape(), std::move(rest));
        graph.constants[twin.input(1)] = Tensor(weight.shape(), std::move(part));
        for (const std::string& tensor : sum.inputs)
            graph.values[tensor] = {tensor, DataType::Float, graph.info(sum.output()).shape};
        report.changedNodes.insert({name, twin.name});
        graph.nodes.insert(graph.nodes.begin() + (&node - graph.nodes.data()) + 1, {twin, sum});
    }
    graph.prune();
    return report;
}

}  // namespace equant
