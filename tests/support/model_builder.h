#pragma once

#include "core/base/random.h"
#include "core/data/samples/samples.h"

namespace equant::test {

using Attributes = std::map<std::string, Attribute>;

/// Grows a small model with seeded random weights. A node named "n" writes the tensor "n.out".
class ModelBuilder {
public:
    explicit ModelBuilder(uint64_t seed = 1, int64_t opset = 17);

    std::string input(const std::string& name, Shape shape, DataType type = DataType::Float);
    std::string constant(Tensor value);
    std::string scalar(float value) { return constant(Tensor::scalar(value)); }
    std::string integers(std::vector<int64_t> values) { return constant(Tensor::list(std::move(values))); }
    std::string weights(const Shape& shape, float spread = 0.5F) { return constant(random(shape, spread)); }
    /// Without a name, the node is called after its operator and position.
    std::string node(const std::string& op, Names inputs, Attributes attributes = {}, std::string name = {});
    /// A 2-D convolution with a bias, padded to keep its size.
    std::string conv(const std::string& name, const std::string& from, int64_t inputs, int64_t outputs,
                     int64_t kernel = 1, int64_t groups = 1);

    /// A body of the nodes that `grow` adds, with the tensor that it returns as its last output. Its weights stay
    /// outside, where exporters put them.
    std::shared_ptr<const Graph> body(const std::function<std::string()>& grow, Graph ports = {});

    /// Roughly normal values with deviation `spread`.
    Tensor random(const Shape& shape, float spread = 1);
    /// Random values for every input, with 1 for each dynamic axis.
    std::vector<Feed> feeds(size_t count);

    /// The model with these outputs, and with shapes inferred.
    Graph finish(const Names& outputs);
    Graph& graph() { return m_graph; }

private:
    Graph m_graph;
    Random m_random;
    size_t m_nodesInBodies = 0;
};

/// The worst output's signal-to-noise ratio in dB, with `got` run in the given way.
double snrBetween(const Graph& expected, const Graph& got, const std::vector<Feed>& feeds,
                  Execution execution = Execution::Fused);

size_t countOps(const std::vector<Node>& nodes, std::string_view op);

}  // namespace equant::test
