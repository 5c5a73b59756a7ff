#include "core/train/blocks.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/train/autodiff/program.h"

#include <algorithm>

namespace equant {
namespace {

class Cutter {
public:
    Cutter(const Graph& graph, const Plan& plan) : m_graph(graph) {
        const NameSet tied = tiedLayers(graph);
        for (size_t position = 0; position < graph.nodes.size(); ++position) {
            const Node& node = graph.nodes[position];
            for (const std::string& name : node.reads()) m_lastRead[name] = position;
            const NodePlan* planned = plan.active(node.name);
            if (planned != nullptr && planned->weights && Layer::of(graph, node) && !tied.contains(node.name))
                m_layers.push_back(position);
        }
        for (const ValueInfo& output : graph.outputs) m_lastRead[output.name] = graph.nodes.size();
    }

    [[nodiscard]] std::vector<Block> cut(size_t mostLayers) const {
        std::vector<Block> blocks;
        for (size_t first = 0; first < m_layers.size();) {
            const size_t limit = reachOf(first, std::min(first + mostLayers, m_layers.size()));
            const auto endBefore = [&](size_t next) { return std::min(limit, positionOf(next)); };
            // A block of less than half the size is not worth a cleaner cut.
            size_t next = first + 1;
            for (size_t other = next + 1; other <= first + mostLayers && positionOf(other - 1) < limit; ++other) {
                const bool isCleaner = aliveBefore(endBefore(other)).size() <= aliveBefore(endBefore(next)).size();
                if (isCleaner || 2 * (next - first) < mostLayers || other == m_layers.size()) next = other;
            }
            Block& block = blocks.emplace_back();
            for (size_t i = first; i < next; ++i)
                block.layers.push_back({&m_graph.nodes[m_layers[i]], aliveBefore(m_layers[i])});
            const Graph body = bodyOf(first, endBefore(next));
            for (const std::string& name : aliveBefore(endBefore(next))) {
                if (body.values.contains(name) && m_graph.info(name).type == DataType::Float)
                    block.outputs.push_back(name);
            }
            first = next;
        }
        return blocks;
    }

private:
    [[nodiscard]] size_t positionOf(size_t layer) const {
        return layer < m_layers.size() ? m_layers[layer] : m_graph.nodes.size();
    }

    /// The nodes from a layer up to `end` that depend on a layer, with their outputs listed as its values.
    [[nodiscard]] Graph bodyOf(size_t first, size_t end) const {
        Graph body;
        for (size_t position = m_layers[first]; position < end; ++position) {
            const Node& node = m_graph.nodes[position];
            const auto isInside = [&](const std::string& name) { return body.values.contains(name); };
            if (!std::ranges::binary_search(m_layers, position) && std::ranges::none_of(node.reads(), isInside))
                continue;
            body.nodes.push_back(node);
            for (const std::string& name : node.outputs) body.values[name] = {};
        }
        return body;
    }

    /// The position of the first node that a gradient cannot pass, or else that of layer `last`.
    [[nodiscard]] size_t reachOf(size_t first, size_t last) const {
        const auto start = m_graph.nodes.begin() + ptrdiff_t(m_layers[first]);
        const Graph stretch{{start, m_graph.nodes.begin() + ptrdiff_t(positionOf(last))}};
        // Any input may be quantized with a range that learns.
        Names sources = aliveBefore(m_layers[first]);
        std::erase_if(sources, [&](const std::string& name) { return m_graph.info(name).type != DataType::Float; });
        for (size_t i = first; i < last; ++i) sources.push_back(m_graph.nodes[m_layers[i]].input(1));
        const auto blocking = autodiff::nodesWithoutGradient(stretch, sources);
        const auto stops = [&](const Node& node) {
            // The scores before a final Softmax say far more than its few large results.
            return contains(blocking, &node) || (node.is("Softmax") && m_graph.isOutput(node.output()));
        };
        return m_layers[first] + (std::ranges::find_if(stretch.nodes, stops) - stretch.nodes.begin());
    }

    /// What the nodes before `position` have computed for later ones, or for the model's outputs.
    [[nodiscard]] Names aliveBefore(size_t position) const {
        Names alive;
        for (const Node& node : std::span(m_graph.nodes).first(position)) {
            for (const std::string& name : node.outputs) {
                const auto read = m_lastRead.find(name);
                if (read != m_lastRead.end() && read->second >= position && m_graph.info(name).isTensor)
                    alive.push_back(name);
            }
        }
        return alive;
    }

    const Graph& m_graph;
    std::vector<size_t> m_layers;
    std::unordered_map<std::string, size_t> m_lastRead;
};

}  // namespace

std::vector<Block> cutIntoBlocks(const Graph& graph, const Plan& plan, size_t mostLayers) {
    return Cutter(graph, plan).cut(mostLayers);
}

}  // namespace equant
