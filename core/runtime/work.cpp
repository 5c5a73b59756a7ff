#include "core/runtime/work.h"

#include "core/graph/layer.h"
#include "core/graph/model_file.h"

#include <cmath>

namespace equant {
namespace {

/// Writing an element to memory takes about as long as this many multiply-accumulates.
constexpr double kWorkOfElement = 20;

}  // namespace

std::map<std::string, double> workByNode(const Graph& graph, const Feed& feed, const std::stop_token& stop) {
    Graph probe = graph;
    probe.outputs.clear();
    NameSource names(graph);
    std::map<std::string, double> work;
    std::map<std::string, std::string> probed;
    for (const Node& node : graph.nodes) {
        const auto layer = Layer::of(graph, node);
        const ValueInfo result = graph.info(node.output());
        if (!layer && result.type != DataType::Float) continue;
        work[node.name] = kWorkOfElement + double(layer ? layer->inputs() / layer->groups * layer->kernel : 0);
        if (result.isStatic()) {
            work[node.name] *= double(elementCount(*result.shape));
            continue;
        }
        const std::string size = names.fresh(node.name + "/size");
        probe.nodes.push_back({size, "Size", {node.output()}, {size}});
        probe.outputs.push_back({size});
        probed[size] = node.name;
    }
    if (probed.empty()) return work;
    probe.prune();
    for (const auto& [name, size] : Session(probe, Execution::Literal).run(feed, stop))
        work.at(probed.at(name)) *= double(size.toIntegers()[0]);
    return work;
}

double workOf(const Graph& graph, const Feed& feed, const std::stop_token& stop) {
    double total = 1;
    for (const auto& [name, work] : workByNode(graph, feed, stop)) total += work;
    return total;
}

size_t samplesToFit(const Graph& graph, double ofSample, double budget, size_t most) {
    // Twice the inputs of a wide layer.
    constexpr double kEnoughPositions = 8192;
    const double positions = ofSample * sizeof(float) / double(weightBytesOf(graph) + 1);
    const double fewest = std::clamp(std::ceil(kEnoughPositions / positions), 8.0, 32.0);
    return size_t(std::min(std::max(budget / ofSample, fewest), double(most)));
}

}  // namespace equant
