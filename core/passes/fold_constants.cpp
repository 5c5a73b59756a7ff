#include "core/passes/fold_constants.h"

#include "core/base/diagnostic.h"
#include "core/graph/opset.h"
#include "core/runtime/session.h"

#include <numeric>

namespace equant {
namespace {

/// Each round can make more shapes static. Real models settle within a few.
constexpr int kMostFoldingRounds = 8;
/// Folding must not blow a file up by writing out what a few bytes describe. One node may grow its inputs to this many
/// elements, and all nodes together may add that many bytes.
constexpr size_t kLargestExpansion = 1 << 16;
constexpr uint64_t kLargestGrowth = 1 << 19;
/// Enough for shapes and axes, which is what passes need folded.
constexpr size_t kSmallExpansion = 64;
constexpr size_t kLargeConstant = 1024;
/// Weights that are stored in 8 bits and cast to float grow by this much.
constexpr uint64_t kWidestCast = 4;

std::optional<Tensor> valueOfConstantNode(const Node& node) {
    if (!node.is("Constant") || node.attributes.size() != 1) return {};
    const Attribute& value = node.attributes.begin()->second;
    if (const auto* tensor = std::get_if<Tensor>(&value)) return *tensor;
    if (const auto* number = std::get_if<float>(&value)) return Tensor::scalar(*number);
    if (const auto* number = std::get_if<int64_t>(&value)) return Tensor::scalar(*number);
    if (const auto* list = std::get_if<std::vector<float>>(&value)) return Tensor::list(*list);
    if (const auto* list = std::get_if<std::vector<int64_t>>(&value)) return Tensor::list(*list);
    return {};
}

std::optional<Tensor> knownValue(const Graph& graph, const Node& node) {
    if (graph.isOutput(node.output())) return {};
    if (const Tensor* same = node.is("Identity") ? graph.constant(node.input(0)) : nullptr) return *same;
    if (node.is("Shape") && node.attributes.empty() && graph.info(node.input(0)).isStatic()) {
        return Tensor::list(*graph.info(node.input(0)).shape);
    }
    return valueOfConstantNode(node);
}

bool liftKnownValues(Graph& graph) {
    return std::erase_if(graph.nodes, [&](const Node& node) {
               const auto value = knownValue(graph, node);
               if (value) graph.constants[node.output()] = *value;
               return value.has_value();
           }) > 0;
}

void dropPassThroughs(Graph& graph) {
    std::unordered_map<std::string, std::string> aliases;
    for (Node& node : graph.nodes) {
        for (std::string& input : node.inputs) {
            if (aliases.contains(input)) input = aliases[input];
        }
        // A node stays as long as an output or a body names its result.
        if (node.is("Identity") || (node.is("Dropout") && node.input(2).empty()))
            aliases[node.output()] = node.input(0);
    }
    graph.prune();
}

size_t elementsRead(const Graph& graph, const Node& node) {
    size_t count = 0;
    for (const std::string& name : NameSet(node.inputs.begin(), node.inputs.end())) {
        if (const ValueInfo value = graph.info(name); value.isStatic()) count += elementCount(*value.shape);
    }
    return count;
}

uint64_t constantBytes(const Graph& graph) {
    uint64_t bytes = 0;
    for (const auto& [name, value] : graph.constants) bytes += value.byteSize();
    return bytes;
}

bool isFoldable(const Graph& graph, const Node& node, size_t largestExpansion) {
    if (!node.domain.empty() || !node.bodies().empty() || node.op.starts_with("Random") ||
        node.is({"Bernoulli", "Multinomial", "Dropout", "DequantizeLinear", "Constant"})) {
        return false;
    }
    return std::ranges::all_of(node.outputs, [&](const std::string& name) {
        const ValueInfo value = graph.info(name);
        // These take their size from an input's values. It is known in the round after that input was folded.
        const bool expands = value.isStatic()
                                 ? std::accumulate(value.shape->begin(), value.shape->end(), 1.0, std::multiplies()) >
                                       double(std::max(largestExpansion, elementsRead(graph, node)))
                                 : node.is({"ConstantOfShape", "Expand", "Tile", "Range", "EyeLike", "Resize", "Pad",
                                            "OneHot", "Col2Im", "CenterCropPad", "AffineGrid", "MaxUnpool"});
        return value.isTensor && !expands && !graph.isOutput(name);
    });
}

bool isLarge(const Tensor& value) {
    return value.size() >= kLargeConstant && (value.rank() > 1 || !isFloating(value.type()));
}

/// An output layer that is tied to a table. The look-ups then read the layer's codes, so it is still stored once.
bool turnsTable(const Graph& graph, const GraphIndex& index, const Node& node) {
    const Tensor* table = node.is("Transpose") ? graph.constant(node.input(0)) : nullptr;
    if (table == nullptr || table->rank() != 2) return false;
    const auto& readers = index.consumers(node.output());
    return readers.size() == 1 && readers[0]->is("MatMul") && readers[0]->input(1) == node.output() &&
           std::ranges::all_of(index.consumers(node.input(0)), [&](const Node* reader) {
               return reader == &node || (reader->is("Gather") && reader->integer("axis") == 0);
           });
}

/// Takes out the results that would make the file larger: those with more elements than the constants that they
/// replace. `computed` holds all that could be folded.
void dropGrowing(const Graph& graph, const NameSet& computed, Feed& results) {
    const GraphIndex index(graph);
    std::map<std::string, NameSet> sources;
    for (const Node& node : graph.nodes) {
        if (!computed.contains(node.output())) continue;
        NameSet own;
        for (const std::string& name : node.inputs) {
            if (graph.constant(name) != nullptr && graph.constant(name)->size() >= kSmallExpansion) own.insert(name);
            if (sources.contains(name)) own.insert(sources[name].begin(), sources[name].end());
        }
        for (const std::string& output : node.outputs) sources[output] = own;
    }
    const auto isFreed = [&](const std::string& constant) {
        return std::ranges::all_of(index.consumers(constant), [&](const Node* reader) {
            return computed.contains(reader->output()) || reader->is({"Shape", "Size"});
        });
    };
    // Each constant pays for its results in equal shares.
    std::map<std::string, double> demand;
    for (const auto& [name, value] : results) {
        for (const std::string& source : isLarge(value) ? sources[name] : NameSet())
            demand[source] += double(value.size());
    }
    std::erase_if(results, [&](const auto& result) {
        const Node& last = *index.producer(result.first);
        if (!isLarge(result.second) || turnsTable(graph, index, last)) return false;
        double paid = 0;
        for (const std::string& source : sources[result.first])
            paid += isFreed(source) ? double(graph.constants.at(source).size()) / demand[source] : 0;
        return paid < 0.99;
    });
}

bool computeConstantNodes(Graph& graph, size_t largestExpansion) {
    NameSet computed;
    NameSet wanted;
    for (const Node& node : graph.nodes) {
        const Names reads = node.reads();
        const auto isKnown = [&](const std::string& name) {
            return computed.contains(name) || graph.constants.contains(name);
        };
        if (std::ranges::all_of(reads, isKnown) && isFoldable(graph, node, largestExpansion)) {
            computed.insert(node.outputs.begin(), node.outputs.end());
        } else {
            std::ranges::copy_if(reads, std::inserter(wanted, wanted.end()),
                                 [&](const std::string& name) { return computed.contains(name); });
        }
    }
    if (wanted.empty()) return false;
    Feed results;
    try {
        results = Session(graph.extract({wanted.begin(), wanted.end()}), Execution::Literal).run({});
    } catch (const Error&) {
        return false;  // the nodes stay, and fail in context if they really cannot run
    }
    if (results.size() != wanted.size()) return false;
    dropGrowing(graph, computed, results);
    graph.constants.insert(results.begin(), results.end());
    // What no longer has a reader is pruned.
    for (Node& node : graph.nodes) {
        for (std::string& output : node.outputs) output += results.contains(output) ? "/folded" : "";
    }
    return !results.empty();
}

/// Folds as much as leaves the constants within `limit` bytes.
bool computeWithin(Graph& graph, uint64_t limit) {
    for (const size_t largestExpansion : {kLargestExpansion, kSmallExpansion}) {
        Graph folded = graph;
        if (!computeConstantNodes(folded, largestExpansion)) return false;
        folded.prune();
        if (constantBytes(folded) > limit) continue;
        graph = std::move(folded);
        return true;
    }
    return false;
}

}  // namespace

void foldConstants(Graph& graph) {
    dropPassThroughs(graph);
    uint64_t limit = 0;
    for (int round = 0; round < kMostFoldingRounds; ++round) {
        const bool lifted = liftKnownValues(graph);
        if (round == 0) limit = kWidestCast * constantBytes(graph) + kLargestGrowth;
        if (!computeWithin(graph, limit) && !lifted) break;
        graph.prune();
        inferShapes(graph);
    }
}

}  // namespace equant
