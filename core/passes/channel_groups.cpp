#include "core/passes/channel_groups.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/passes/channel_relays.h"

namespace equant {
namespace {

class DisjointSets {
public:
    size_t add() {
        m_parents.push_back(m_parents.size());
        return m_parents.back();
    }
    size_t find(size_t member) {
        while (m_parents[member] != member) member = m_parents[member] = m_parents[m_parents[member]];
        return member;
    }
    void unite(size_t a, size_t b) { m_parents[find(b)] = find(a); }

private:
    std::vector<size_t> m_parents;
};

/// Follows every channel from where it is produced, in one sweep over the graph.
class ChannelTracer {
public:
    explicit ChannelTracer(const Graph& graph) : m_graph(graph) {}

    std::vector<ChannelGroup> run() {
        for (const Node& node : m_graph.nodes) visit(node);
        for (const ValueInfo& output : m_graph.outputs) freeze(output.name);
        return collect();
    }

private:
    struct Traced {
        ChannelMap map;
        size_t region;  ///< tensors that relays connect end up in one region
    };
    struct Membership {
        Names PairInfo::* list;
        const Node* node;
        size_t region;
    };

    [[nodiscard]] const Traced* traced(const std::string& tensor) const {
        const auto found = m_traced.find(tensor);
        return found == m_traced.end() ? nullptr : &found->second;
    }

    void freeze(const std::string& tensor) {
        if (const Traced* known = traced(tensor))
            m_frozen.insert(m_frozen.end(), known->map.channels.begin(), known->map.channels.end());
    }

    std::vector<size_t> newChannels(size_t count) {
        std::vector<size_t> channels(count);
        for (size_t& channel : channels) channel = m_channels.add();
        return channels;
    }

    void record(const std::string& tensor, ChannelMap map, size_t region) {
        m_traced[tensor] = {std::move(map), region};
        m_order.push_back(tensor);
    }

    void produce(const Node& node, int axis, int rank, size_t channels) {
        const size_t region = m_regions.add();
        record(node.output(), {axis, rank, newChannels(channels)}, region);
        m_members.push_back({&PairInfo::producers, &node, region});
    }

    void consume(const Node& node, const std::string& tensor, int axis, size_t channels) {
        const Traced* input = traced(tensor);
        if (input == nullptr) return;
        if (input->map.axis != (axis + input->map.rank) % input->map.rank || input->map.channels.size() != channels)
            return freeze(tensor);
        m_members.push_back({&PairInfo::consumers, &node, input->region});
    }

    void relay(const Node& node, const std::vector<ChannelMap>& maps, size_t region) {
        for (size_t i = 0; i < maps.size(); ++i) record(node.outputs[i], maps[i], region);
        m_members.push_back({&PairInfo::relays, &node, region});
    }

    void visit(const Node& node) {
        if (node.is({"Shape", "Size"}) || visitScalable(node)) return;
        if (node.is({"Add", "Sub", "Min", "Max", "Sum"}) ? visitSum(node) : visitOther(node)) return;
        for (const std::string& tensor : node.reads()) freeze(tensor);
        produceIfNormalization(node);
    }

    /// Nodes that absorb a scale on one side and can apply one on the other.
    bool visitScalable(const Node& node) {
        if (const auto layer = Layer::of(m_graph, node)) {
            consume(node, node.input(0), layer->channelAxis, layer->inputs());
            const auto rank = node.is("MatMul") ? m_graph.rankOf(node.output()) : m_graph.rankOf(layer->weight);
            if (rank > 0) produce(node, (layer->channelAxis + *rank) % *rank, *rank, layer->outputs());
            return true;
        }
        const auto axis = scaleAxisOf(m_graph, node);
        if (!axis) return false;
        const size_t slot = *constantOperand(m_graph, node);
        const size_t channels = m_graph.constants.at(node.input(slot)).size();
        consume(node, node.input(1 - slot), *axis, channels);
        produce(node, *axis, *m_graph.rankOf(node.output()), channels);
        return true;
    }

    void produceIfNormalization(const Node& node) {
        const Tensor* gain = node.is({"LayerNormalization", "BatchNormalization", "InstanceNormalization"})
                                 ? m_graph.constant(node.input(1))
                                 : nullptr;
        const auto rank = m_graph.rankOf(node.output());
        if (gain == nullptr || gain->type() != DataType::Float || gain->rank() != 1 || gain->size() < 2 || !rank)
            return;
        const Tensor* offset = m_graph.constant(node.input(2));
        if (node.input(2).empty() || (offset != nullptr && offset->shape() == gain->shape())) {
            produce(node, node.is("LayerNormalization") ? *rank - 1 : 1, *rank, gain->size());
        }
    }

    /// Makes the same positions of several tensors the same channels, if their layouts agree.
    bool tie(const Node& node) {
        const Traced* first = traced(node.input(0));
        const auto matches = [&](const std::string& tensor) {
            const Traced* other = traced(tensor);
            return other != nullptr && other->map.axis == first->map.axis && other->map.rank == first->map.rank &&
                   other->map.channels.size() == first->map.channels.size();
        };
        if (first == nullptr || !std::ranges::all_of(node.inputs, matches)) return false;
        for (const std::string& tensor : node.inputs) {
            m_regions.unite(first->region, traced(tensor)->region);
            for (size_t i = 0; i < first->map.channels.size(); ++i)
                m_channels.unite(first->map.channels[i], traced(tensor)->map.channels[i]);
        }
        relay(node, {first->map}, first->region);
        return true;
    }

    bool visitSum(const Node& node) {
        const auto slot = node.is("Sum") ? std::nullopt : constantOperand(m_graph, node);
        if (!slot) return tie(node);
        const Traced* input = traced(node.input(1 - *slot));
        if (input == nullptr || (node.is("Min") && *slot == 0)) return false;
        const ChannelMap& map = input->map;
        if (!perChannelValues(m_graph.constants.at(node.input(*slot)), map.rank, map.axis, map.channels.size()))
            return false;
        relay(node, {map}, input->region);
        return true;
    }

    /// A product carries the scale of one factor. The other, typically a gate, must stay as it is.
    bool visitProduct(const Node& node) {
        for (size_t slot = 0; slot < (node.is("Mul") ? 2U : 1U); ++slot) {
            const Traced* carrier = traced(node.input(slot));
            const auto shape = m_graph.info(node.output()).shape;
            if (carrier == nullptr || !shape || std::ssize(*shape) != carrier->map.rank) continue;
            if ((*shape)[carrier->map.axis] != std::ssize(carrier->map.channels)) continue;
            freeze(node.input(1 - slot));
            relay(node, {carrier->map}, carrier->region);
            return true;
        }
        return false;
    }

    bool visitConcat(const Node& node) {
        const auto known =
            std::ranges::find_if(node.inputs, [&](const std::string& tensor) { return traced(tensor) != nullptr; });
        if (known == node.inputs.end()) return false;
        const Traced first = *traced(*known);
        if ((node.integer("axis") + first.map.rank) % first.map.rank != first.map.axis) return tie(node);
        ChannelMap joined{first.map.axis, first.map.rank};
        for (const std::string& tensor : node.inputs) {
            const Traced* part = traced(tensor);
            const auto shape = m_graph.info(tensor).shape;
            std::vector<size_t> channels;
            if (part != nullptr && part->map.axis == joined.axis) {
                m_regions.unite(first.region, part->region);
                channels = part->map.channels;
            } else if (part == nullptr && shape && std::ssize(*shape) == joined.rank && (*shape)[joined.axis] >= 0) {
                channels = newChannels((*shape)[joined.axis]);
                m_frozen.insert(m_frozen.end(), channels.begin(), channels.end());
            } else {
                return false;
            }
            joined.channels.insert(joined.channels.end(), channels.begin(), channels.end());
        }
        relay(node, {joined}, first.region);
        return true;
    }

    bool visitOther(const Node& node) {
        if (node.is({"Mul", "Div"})) return visitProduct(node);
        if (node.is("Concat")) return visitConcat(node);
        const Traced* input = traced(node.input(0));
        const auto maps = input != nullptr ? relayChannels(m_graph, node, input->map) : std::vector<ChannelMap>();
        if (maps.empty()) return false;
        for (size_t slot = 1; slot < node.inputs.size(); ++slot) freeze(node.input(slot));
        relay(node, maps, input->region);
        return true;
    }

    std::vector<ChannelGroup> collect() {
        std::unordered_set<size_t> frozen;
        for (const size_t channel : m_frozen) frozen.insert(m_channels.find(channel));
        std::map<size_t, ChannelGroup> byRegion;
        std::unordered_map<size_t, size_t> localIndex;
        for (const std::string& tensor : m_order) {
            ChannelMap map = m_traced.at(tensor).map;
            ChannelGroup& group = byRegion[m_regions.find(m_traced.at(tensor).region)];
            for (size_t& channel : map.channels) {
                const auto [entry, isNew] = localIndex.emplace(m_channels.find(channel), group.size());
                if (isNew) group.frozen.push_back(frozen.contains(entry->first));
                channel = entry->second;
            }
            if (group.maps.empty()) group.info.id = tensor;
            group.info.tensors.push_back(tensor);
            group.maps[tensor] = std::move(map);
        }
        std::vector<std::pair<const Node*, ChannelGroup*>> ordered;
        std::map<ChannelGroup*, const Node*> lastConsumers;
        for (const Membership& member : m_members) {
            ChannelGroup& group = byRegion.at(m_regions.find(member.region));
            (group.info.*member.list).push_back(member.node->name);
            if (member.list == &PairInfo::consumers) lastConsumers[&group] = member.node;
        }
        for (const auto& [group, last] : lastConsumers) {
            if (contains(group->frozen, false)) ordered.emplace_back(last, group);
        }
        std::ranges::sort(ordered);
        std::vector<ChannelGroup> groups;
        groups.reserve(ordered.size());
        for (const auto& [last, group] : ordered) groups.push_back(std::move(*group));
        return groups;
    }

    const Graph& m_graph;
    std::unordered_map<std::string, Traced> m_traced;
    Names m_order;
    std::vector<Membership> m_members;
    std::vector<size_t> m_frozen;
    DisjointSets m_channels;
    DisjointSets m_regions;
};

}  // namespace

std::vector<ChannelGroup> findChannelGroups(const Graph& graph) {
    std::vector<ChannelGroup> groups = ChannelTracer(graph).run();
    const NameSet tied = tiedLayers(graph);
    std::erase_if(groups, [&](const ChannelGroup& group) {
        return std::ranges::any_of(group.nodes(), [&](const std::string& name) { return tied.contains(name); });
    });
    return groups;
}

std::optional<int> scaleAxisOf(const Graph& graph, const Node& node) {
    const auto slot = node.is("Mul") ? constantOperand(graph, node) : std::nullopt;
    const auto rank = slot ? graph.rankOf(node.input(1 - *slot)) : std::nullopt;
    if (!rank || graph.rankOf(node.output()) != rank) return {};
    const Tensor& constant = graph.constants.at(node.input(*slot));
    const auto own = std::ranges::find(constant.shape(), int64_t(constant.size()));
    if (constant.size() < 2 || own == constant.shape().end()) return {};
    return *rank - int(constant.shape().end() - own);
}

}  // namespace equant
