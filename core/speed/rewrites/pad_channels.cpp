#include "core/graph/layer.h"
#include "core/speed/rewrite.h"

#include <numeric>
#include <utility>

// ONNX Runtime's fast integer convolution needs inputs in fours, and at least 16 outputs in eights; its depthwise one
// needs channels in sixteens. Channels with zero weights get a layer there, and change no result.
namespace equant {
namespace {

Tensor paddedAlong(const Tensor& tensor, int axis, int64_t size, float filler = 0) {
    const AxisView view = AxisView::of(tensor.shape(), axis);
    Shape shape = tensor.shape();
    shape[axis] = size;
    std::vector<float> values(elementCount(shape), filler);
    const size_t run = view.channels * view.inner;
    for (size_t i = 0; i < view.outer; ++i) std::copy_n(&tensor.floats()[i * run], run, &values[i * size * view.inner]);
    return {shape, std::move(values)};
}

int64_t roundedUp(int64_t size, int64_t multiple) { return (size + multiple - 1) / multiple * multiple; }

bool computesInIntegers(const Plan& plan, const Node& node) {
    const NodePlan* planned = plan.active(node.name);
    return planned != nullptr && !planned->inputs.empty() && !planned->outputs.empty();
}

/// The tensors that must have the same channels, and the nodes around them.
class ChannelSpace {
public:
    ChannelSpace(const Graph& graph, const GraphIndex& index, const Node& first)
        : m_graph(graph),
          m_channels(graph.constants.at(first.input(1)).shape()[0]),
          m_rank(graph.constants.at(first.input(1)).rank()) {
        for (m_pending = {first.output()}; !m_pending.empty();) {
            const std::string tensor = std::move(m_pending.back());
            m_pending.pop_back();
            if (!tensors.insert(tensor).second) continue;
            const Node* producer = index.producer(tensor);
            isClosed &= producer != nullptr && !graph.isOutput(tensor);
            if (producer != nullptr) visit(*producer, m_writers);
            for (const Node* reader : index.consumers(tensor)) visit(*reader, m_readers);
        }
    }

    /// Returns whether it needed any.
    bool pad(Graph& graph, Plan& plan, NameSource& names) const {
        const auto isInteger = [&](const Node* node) { return computesInIntegers(plan, *node); };
        int64_t size = m_channels;
        if (std::ranges::any_of(m_readers, isInteger)) size = roundedUp(size, 4);
        if (std::ranges::any_of(m_writers, isInteger)) size = std::max<int64_t>(roundedUp(size, 8), 16);
        if (std::ranges::any_of(m_depthwise, isInteger)) size = roundedUp(size, 16);
        if (size == m_channels) return false;
        for (const Node* node : m_readers)
            rearrangeWeights(graph, plan, *node, [&](const Tensor& w) { return paddedAlong(w, 1, size); });
        for (const Node* node : m_writers) padOutputs(graph, plan, *node, size);
        for (const Node* node : m_depthwise) {
            padOutputs(graph, plan, *node, size);
            graph.node(node->name).attributes["group"] = size;
        }
        for (const auto& [node, slot] : m_constants) {
            const Tensor& old = graph.constants.at(node->input(slot));
            const std::string name = names.fresh(node->input(slot) + "/padded");
            graph.constants[name] = paddedAlong(old, old.rank() - m_rank + 1, size, old.floats()[0]);
            if (plan.groupIds.contains(node->input(slot))) plan.groupIds[name] = plan.groupIds.at(node->input(slot));
            graph.node(node->name).inputs[slot] = name;
        }
        for (const std::string& tensor : tensors) {
            if (graph.values.contains(tensor) && graph.values.at(tensor).shape)
                graph.values.at(tensor).shape->at(1) = size;
        }
        return true;
    }

    NameSet tensors;
    bool isClosed = true;  ///< nothing outside sees its channels

private:
    static void padOutputs(Graph& graph, Plan& plan, const Node& node, int64_t size) {
        rearrangeWeights(graph, plan, node, [&](const Tensor& weights) { return paddedAlong(weights, 0, size); });
        if (!node.input(2).empty())
            graph.constants[node.input(2)] = paddedAlong(graph.constants.at(node.input(2)), 0, size);
        if (plan.nodes.contains(node.name) && !plan.nodes.at(node.name).biasShift.empty())
            plan.nodes.at(node.name).biasShift.resize(size);
    }

    void visit(const Node& node, std::set<const Node*>& layers) {
        const auto layer = node.is("Conv") ? Layer::of(m_graph, node) : std::nullopt;
        if (layer && layer->groups == 1) {
            isClosed &= &layers == &m_readers || std::cmp_equal(layer->outputs(), m_channels);
            layers.insert(&node);
            return;
        }
        const bool isDepthwise = layer && layer->columns == 1 && layer->rows == layer->groups;
        const bool joins = node.is({"Add", "Sub", "Mul", "Min", "Max"});
        const bool keepsChannels = node.is({"Relu", "Clip", "LeakyRelu", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh",
                                            "MaxPool", "AveragePool", "GlobalAveragePool"}) ||
                                   (node.is("Resize") && node.input(3).empty());
        if (isDepthwise) m_depthwise.insert(&node);
        if ((!isDepthwise && !joins && !keepsChannels) || node.outputs.size() != 1) {
            isClosed = false;
            return;
        }
        m_pending.push_back(node.output());
        for (size_t slot = 0; slot < (joins ? node.inputs.size() : 1); ++slot) {
            const Tensor* constant = m_graph.constant(node.input(slot));
            if (constant == nullptr) {
                m_pending.push_back(node.input(slot));
            } else if (constant->size() > 1) {
                isClosed &= perChannelValues(*constant, m_rank, 1, m_channels).has_value();
                m_constants.emplace(&node, slot);
            }
        }
    }

    const Graph& m_graph;
    int64_t m_channels;
    int m_rank;
    Names m_pending;
    std::set<const Node*> m_writers;
    std::set<const Node*> m_readers;
    std::set<const Node*> m_depthwise;
    std::set<std::pair<const Node*, size_t>> m_constants;
};

bool isPlainConv(const Graph& graph, const Node& node) {
    return node.is("Conv") && node.integer("group", 1) == 1 && Layer::of(graph, node);
}

bool padChannels(Graph& graph, Plan& plan) {
    const Graph before = graph;
    const GraphIndex index(before);
    NameSource names(graph);
    NameSet seen;
    bool changed = false;
    for (const Node& node : before.nodes) {
        if (!isPlainConv(before, node) || seen.contains(node.output())) continue;
        const ChannelSpace space(before, index, node);
        seen.insert(space.tensors.begin(), space.tensors.end());
        changed |= space.isClosed && space.pad(graph, plan, names);
    }
    return changed;
}

/// An image's three channels become four. The new one meets only zeros, so it may as well be a copy of the first, and
/// a Gather makes that several times faster than a Pad makes zeros.
bool padInput(Graph& graph, Plan& plan) {
    NameSource names(graph);
    const GraphIndex index(graph);
    std::vector<Node> nodes;
    for (Node node : graph.nodes) {
        const Node* producer = index.producer(node.input(0));
        const bool readsFloats = producer == nullptr || plan.active(producer->name) == nullptr;
        if (isPlainConv(graph, node) && computesInIntegers(plan, node) && readsFloats &&
            graph.constants.at(node.input(1)).shape()[1] % 4 != 0) {
            const int64_t channels = graph.constants.at(node.input(1)).shape()[1];
            Shape picked(roundedUp(channels, 4));
            std::iota(picked.begin(), picked.begin() + channels, 0);
            const Node pad{names.fresh(node.name + "/pad"),
                           "Gather",
                           {node.input(0), names.fresh(node.name + "/channels")},
                           {names.fresh(node.name + "/padded")},
                           {{"axis", int64_t(1)}}};
            graph.constants[pad.input(1)] = Tensor::list(picked);
            plan.groupIds[pad.output()] = plan.groupIds.at(node.input(0));
            plan.nodes[pad.name] = {.role = Role::Integer, .inputs = {0}, .outputs = pad.outputs};
            rearrangeWeights(graph, plan, node,
                             [&](const Tensor& weights) { return paddedAlong(weights, 1, std::ssize(picked)); });
            node.inputs[0] = pad.output();
            nodes.push_back(pad);
        }
        nodes.push_back(std::move(node));
    }
    return std::exchange(graph.nodes, nodes).size() != nodes.size();
}

}  // namespace

Rewrite padChannelsRewrite() { return {.name = "pad-channels", .beforeLowering = padChannels}; }
Rewrite padInputRewrite() { return {.name = "pad-input", .addsNoise = true, .beforeLowering = padInput}; }

}  // namespace equant
