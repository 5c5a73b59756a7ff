#include "tests/support/model_builder.h"

#include "core/graph/opset.h"

#include <cmath>

namespace equant::test {

ModelBuilder::ModelBuilder(uint64_t seed, int64_t opset) : m_random(seed) {
    m_graph.opsets[""] = opset;
    m_graph.irVersion = opset > 18 ? 10 : 8;
}

std::string ModelBuilder::input(const std::string& name, Shape shape, DataType type) {
    m_graph.inputs.push_back({name, type, std::move(shape), {"batch"}});
    return name;
}

std::string ModelBuilder::constant(Tensor value) {
    std::string name = fmt::format("c{}", m_graph.constants.size());
    m_graph.constants[name] = std::move(value);
    return name;
}

std::string ModelBuilder::node(const std::string& op, Names inputs, Attributes attributes, std::string name) {
    if (name.empty()) name = fmt::format("{}{}", op, m_graph.nodes.size() + m_nodesInBodies);
    m_graph.nodes.push_back({name, op, std::move(inputs), {name + ".out"}, std::move(attributes)});
    return name + ".out";
}

std::string ModelBuilder::conv(const std::string& name, const std::string& from, int64_t inputs, int64_t outputs,
                               int64_t kernel, int64_t groups) {
    const int64_t perGroup = inputs / groups;
    const float spread = 1 / std::sqrt(float(perGroup * kernel * kernel));
    return node("Conv", {from, weights({outputs, perGroup, kernel, kernel}, spread), weights({outputs}, 0.2F)},
                {{"group", groups}, {"pads", Shape(4, kernel / 2)}}, name);
}

std::shared_ptr<const Graph> ModelBuilder::body(const std::function<std::string()>& grow, Graph ports) {
    const auto first = std::ssize(m_graph.nodes);
    ports.outputs.push_back({grow(), DataType::Float});
    ports.nodes.assign(m_graph.nodes.begin() + first, m_graph.nodes.end());
    m_graph.nodes.resize(first);
    m_nodesInBodies += ports.nodes.size();
    return std::make_shared<const Graph>(std::move(ports));
}

Tensor ModelBuilder::random(const Shape& shape, float spread) {
    std::vector<float> values(elementCount(shape));
    for (float& value : values) {
        for (int term = 0; term < 3; ++term) value += (2 * m_random.unit() - 1) * spread;
    }
    return {shape, std::move(values)};
}

std::vector<Feed> ModelBuilder::feeds(size_t count) {
    std::vector<Feed> result(count);
    for (Feed& feed : result) {
        for (const ValueInfo& value : m_graph.inputs) {
            Shape shape = value.shape.value_or(Shape());
            std::ranges::replace(shape, kUnknownSize, 1);
            feed[value.name] = random(shape).cast(value.type);
        }
    }
    return result;
}

Graph ModelBuilder::finish(const Names& outputs) {
    Graph graph = m_graph;
    inferShapes(graph);
    for (const std::string& name : outputs) graph.outputs.push_back(graph.info(name));
    return graph;
}

double snrBetween(const Graph& expected, const Graph& got, const std::vector<Feed>& feeds, Execution execution) {
    const Session first(expected, Execution::Literal);
    const Session second(got, execution);
    std::map<std::string, std::pair<double, double>> energies;
    for (const Feed& feed : feeds) {
        const Feed results = second.run(feed);
        for (const auto& [name, tensor] : first.run(feed)) {
            if (tensor.shape() != results.at(name).shape()) return -200;
            const std::vector<float> a = tensor.toFloats();
            const std::vector<float> b = results.at(name).toFloats();
            for (size_t i = 0; i < a.size(); ++i) {
                energies[name].first += double(a[i]) * a[i];
                energies[name].second += std::pow(double(a[i]) - b[i], 2);
            }
        }
    }
    double worst = 200;
    for (const auto& [name, energy] : energies) {
        if (!std::isfinite(energy.second)) return -200;
        if (energy.second > 0) worst = std::min(worst, 10 * std::log10(energy.first / energy.second));
    }
    return worst;
}

size_t countOps(const std::vector<Node>& nodes, std::string_view op) {
    return std::ranges::count(nodes, op, &Node::op);
}

}  // namespace equant::test
