#include "core/runtime/work.h"

#include "core/graph/layer.h"

namespace equant {
namespace {

/// Writing an element to memory takes about as long as this many multiply-accumulates.
constexpr double kWorkOfElement = 20;

}  // namespace

std::map<std::string, double> workByNode(const Graph& graph, const Feed& feed, const std::stop_token& stop) {
    Graph probe = graph;
    probe.outputs.clear();
    NameSource names(graph);
    std::map<std::string, const Node*> measured;
    for (const Node& node : graph.nodes) {
        if (!Layer::of(graph, node) && graph.info(node.output()).type != DataType::Float) continue;
        const std::string size = names.fresh(node.name + "/size");
        probe.nodes.push_back({size, "Size", {node.output()}, {size}});
        probe.outputs.push_back({size});
        measured[size] = &node;
    }
    std::map<std::string, double> work;
    if (measured.empty()) return work;
    for (const auto& [name, size] : Session(probe, Execution::Literal).run(feed, stop)) {
        const Node& node = *measured.at(name);
        const auto layer = Layer::of(graph, node);
        const size_t depth = layer ? layer->inputs() / layer->groups * layer->kernel : 0;
        work[node.name] = double(size.toIntegers()[0]) * (kWorkOfElement + double(depth));
    }
    return work;
}

double workOf(const Graph& graph, const Feed& feed, const std::stop_token& stop) {
    double total = 1;
    for (const auto& [name, work] : workByNode(graph, feed, stop)) total += work;
    return total;
}

}  // namespace equant
