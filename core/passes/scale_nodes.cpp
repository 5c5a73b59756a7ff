#include "core/passes/scale_nodes.h"

#include "core/graph/layer.h"
#include "core/passes/channel_groups.h"

namespace equant {
namespace {

/// Whether a float operator produces this quantized tensor.
bool comesFromFloat(const GraphIndex& index, const Plan& plan, const std::string& tensor) {
    const Node* producer = index.producer(tensor);
    const ScaleGroup* group = plan.group(tensor);
    return producer != nullptr && plan.node(producer->name) == nullptr && group != nullptr &&
           group->members[0] == tensor;
}

/// The tensors that a pair already rescales, or that end a kernel with a fused activation.
NameSet coveredTensors(const Graph& graph, const Plan& plan) {
    NameSet covered;
    for (const ChannelGroup& group : findChannelGroups(graph))
        covered.insert(group.info.tensors.begin(), group.info.tensors.end());
    for (const auto& [name, planned] : plan.nodes) {
        if (!planned.fused.empty()) covered.insert(planned.outputs.begin(), planned.outputs.end());
    }
    return covered;
}

}  // namespace

Names addScaleNodes(Graph& graph, const Plan& plan, Statistics& statistics, bool onlyConvolutions) {
    NameSet covered = coveredTensors(graph, plan);
    const GraphIndex index(graph);
    NameSource names(graph);
    std::vector<Node> added;
    const auto isPlanned = [&](const Node* node) { return plan.node(node->name) != nullptr; };
    const auto insert = [&](const std::string& tensor, const Layer& layer, size_t channels, bool scaledFirst) {
        const auto rank = graph.rankOf(tensor);
        if (!rank || channels < 2 || !plan.quantizer(tensor) || !covered.insert(tensor).second) return std::string();
        std::string scaled = names.fresh(tensor + "/scaled");
        const std::string factors = names.fresh(tensor + "/factors");
        graph.constants[factors] = perChannelTensor(std::vector<float>(channels, 1), *rank, layer.channelAxis);
        graph.values[scaled] = {scaled, DataType::Float, graph.info(tensor).shape};
        if (statistics.contains(tensor)) statistics[scaled] = statistics.at(tensor);
        added.push_back({names.fresh(tensor + (scaledFirst ? "/unscale" : "/scale")),
                         "Mul",
                         {scaledFirst ? scaled : tensor, factors},
                         {scaledFirst ? tensor : scaled}});
        return scaled;
    };
    for (Node& node : graph.nodes) {
        const auto layer = Layer::of(graph, node);
        const NodePlan* planned = plan.active(node.name);
        if (!layer || planned == nullptr || (onlyConvolutions && node.is({"MatMul", "Gemm"}))) continue;
        const std::string input = node.input(0);
        const std::string before =
            comesFromFloat(index, plan, input) ? insert(input, *layer, layer->inputs(), false) : "";
        for (const Node* reader : index.consumers(input)) {
            if (!before.empty() && isPlanned(reader))
                std::ranges::replace(graph.nodes[reader - graph.nodes.data()].inputs, input, before);
        }
        if (planned->outputs != node.outputs || std::ranges::any_of(index.consumers(node.output()), isPlanned))
            continue;
        if (const std::string scaled = insert(node.output(), *layer, layer->outputs(), true); !scaled.empty())
            node.outputs = {scaled};
    }
    Names result;
    for (const Node& node : added) result.push_back(node.name);
    graph.nodes.insert(graph.nodes.begin(), added.begin(), added.end());
    graph.sort();
    return result;
}

std::vector<float> importanceBehind(const Graph& graph, const Node& scaleNode) {
    constexpr int kLongestActivation = 12;
    const GraphIndex index(graph);
    const auto axis = scaleAxisOf(graph, scaleNode);
    if (!axis) return {};
    const ValueInfo like = graph.info(scaleNode.output());
    const auto constantOf = [&](const Node& node) {
        return graph.constants.at(node.input(*constantOperand(graph, node))).floats();
    };
    std::vector<float> importance(constantOf(scaleNode).size(), 1);
    const auto multiplyBy = [&](std::span<const float> factors) {
        std::ranges::transform(importance, factors, importance.begin(), std::multiplies());
    };
    std::string tensor = scaleNode.output();
    for (int step = 0; step < kLongestActivation; ++step) {
        const Node* next = nullptr;
        for (const Node* reader : index.consumers(tensor)) {
            const auto layer = Layer::of(graph, *reader);
            const int rank = int(like.shape->size());
            if (layer && layer->inputs() == importance.size() && (layer->channelAxis + rank) % rank == *axis) {
                multiplyBy(layer->inputRanges(graph));
                return importance;
            }
            if (!isWeightedOp(*reader) && graph.info(reader->output()).shape == like.shape) next = reader;
        }
        if (next == nullptr) break;
        if (scaleAxisOf(graph, *next) == axis) multiplyBy(constantOf(*next));
        tensor = next->output();
    }
    return {};
}

void removeIdleScaleNodes(Graph& graph, const Names& nodes) {
    std::map<std::string, std::string> renamed;
    for (const std::string& name : nodes) {
        const Node& node = graph.node(name);
        if (Range::of(graph.constants.at(node.input(1)).floats()) != Range{1, 1}) continue;
        const bool scaledFirst = node.input(0).starts_with(node.output());
        renamed[scaledFirst ? node.input(0) : node.output()] = scaledFirst ? node.output() : node.input(0);
        graph.nodes.erase(graph.nodes.begin() + (&node - graph.nodes.data()));
    }
    for (Node& node : graph.nodes) {
        for (Names* list : {&node.inputs, &node.outputs}) {
            std::ranges::transform(*list, list->begin(), [&](const std::string& name) {
                return renamed.contains(name) ? renamed[name] : name;
            });
        }
    }
    graph.prune();
}

}  // namespace equant
