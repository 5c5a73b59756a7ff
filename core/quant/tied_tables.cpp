#include "core/quant/tied_tables.h"

#include "core/graph/layer.h"

#include <cmath>

namespace equant {
namespace {

/// Rows that agree in every column cannot do so by chance, so not all are compared.
constexpr size_t kRowsCompared = 257;

std::optional<std::vector<float>> factorsBetween(const Tensor& table, const Tensor& weights, const Layer& layer) {
    const size_t rows = table.shape()[0];
    const size_t width = table.shape()[1];
    std::vector<float> factors;
    for (size_t column = 0; column < width; ++column) {
        double product = 0;
        double ofTable = 0;
        double ofLayer = 0;
        for (size_t i = 0; i < kRowsCompared; ++i) {
            const size_t row = i * (rows - 1) / (kRowsCompared - 1);
            const double a = table.floats()[row * width + column];
            const double b = weights.floats()[layer.rowsAreOutputs ? row * width + column : column * rows + row];
            product += a * b;
            ofTable += a * a;
            ofLayer += b * b;
        }
        if (!(product * product > (1 - 1e-9) * ofTable * ofLayer) && ofTable + ofLayer > 0) return {};
        factors.push_back(ofLayer > 0 ? float(product / ofLayer) : 1);
    }
    return factors;
}

}  // namespace

std::optional<TableTie> tieOf(const Graph& graph, const Tensor& table) {
    for (const Node& node : graph.nodes) {
        const auto layer = node.is({"MatMul", "Gemm"}) ? Layer::of(graph, node) : std::nullopt;
        if (!layer || Shape{int64_t(layer->outputs()), int64_t(layer->inputs())} != table.shape()) continue;
        if (auto factors = factorsBetween(table, graph.constants.at(layer->weight), *layer))
            return TableTie{&node, std::move(*factors)};
    }
    return {};
}

}  // namespace equant
