#include "core/quant/dynamic_forms.h"

#include "core/base/text.h"
#include "core/graph/node_writer.h"
#include "core/graph/opset.h"
#include "core/quant/code_writer.h"
#include "core/quant/weights.h"

#include <cmath>
#include <ranges>

namespace equant {
namespace {

bool isPlainMatrixLayer(const Node& node) {
    return node.is("MatMul") || (node.is("Gemm") && node.integer("transA") == 0 && node.attribute("alpha", 1.F) == 1 &&
                                 node.attribute("beta", 1.F) == 1);
}

bool isPlainLstm(const Node& node) { return node.is("LSTM") && node.integer("layout") == 0; }

class DynamicWriter {
public:
    DynamicWriter(const Plan& plan, const Target& target, NameSource& names)
        : m_plan(plan), m_target(target), m_names(names) {}

    void rewrite(Graph& graph) {
        m_scopes.push_back(&graph);
        for (Node& node : std::exchange(graph.nodes, {})) {
            const bool isChosen =
                m_scopes.size() > 1 || (contains(m_plan.dynamic, node.name) && m_plan.stores(node.name));
            if (isChosen) changeBodies(node, [&](Graph& body) { rewrite(body); });
            NodeWriter writer(graph, node, m_names);
            if (!isChosen || !(writeLstm(node, writer) || writeMatrixLayer(node, graph)))
                graph.nodes.push_back(std::move(node));
        }
        m_scopes.pop_back();
        graph.prune();
    }

    bool hasWrittenLstm = false;

private:
    struct Encoded {
        Tensor codes;
        Tensor scales;
        Tensor zeroPoints;
    };

    [[nodiscard]] const Tensor* weightsNamed(const std::string& name, int rank) const {
        for (const Graph* scope : m_scopes | std::views::reverse) {
            const Tensor* value = scope->constant(name);
            if (value != nullptr && value->type() == DataType::Float && value->rank() == rank && value->size() > 0 &&
                std::isfinite(Range::of(value->floats()).magnitude()))
                return value;
        }
        return nullptr;
    }

    /// Of a matrix of inputs by outputs.
    [[nodiscard]] Quantizer fittedTo(const Tensor& matrix) const {
        Quantizer like{.scheme = m_target.weightScheme(Precision::Int8), .axis = 1};
        // These kernels take one zero point for all columns.
        like.scheme.symmetric = true;
        if (m_target.weights.boundedPairs && like.scheme.isSigned) like.pairAxis = 0;
        return fitWeights(matrix, like);
    }

    [[nodiscard]] Encoded encoded(const Tensor& matrix) const {
        const Quantizer fitted = fittedTo(matrix);
        return {fitted.encode(matrix, fitted.storage()), Tensor::list(fitted.scales),
                packIntegers(fitted.storage(), {std::ssize(fitted.scales)}, fitted.zeroPoints)};
    }

    bool writeLstm(const Node& node, NodeWriter& writer) {
        if (!isPlainLstm(node) || weightsNamed(node.input(1), 3) == nullptr ||
            weightsNamed(node.input(2), 3) == nullptr)
            return false;
        Node lstm = node;
        lstm.op = "DynamicQuantizeLSTM";
        lstm.domain = kRuntimeDomain;
        lstm.attributes.erase("layout");
        lstm.inputs.resize(8);
        for (const size_t slot : {1, 2}) {
            const Tensor& weights = *weightsNamed(node.input(slot), 3);
            std::vector<Encoded> directions;
            for (int64_t i = 0; i < weights.shape()[0]; ++i)
                directions.push_back(encoded(weights.row(i).transposed({1, 0})));
            const auto stacked = [&](Tensor Encoded::* part) {
                std::vector<Tensor> parts;
                std::ranges::transform(directions, std::back_inserter(parts), part);
                Shape shape = parts[0].shape();
                shape.insert(shape.begin(), std::ssize(parts));
                return writer.constant(Tensor::concatenate(parts).reshaped(shape));
            };
            lstm.inputs[slot] = stacked(&Encoded::codes);
            lstm.inputs.insert(lstm.inputs.end(), {stacked(&Encoded::scales), stacked(&Encoded::zeroPoints)});
        }
        writer.graph().nodes.push_back(std::move(lstm));
        return hasWrittenLstm = true;
    }

    bool writeMatrixLayer(const Node& node, Graph& graph) {
        const Tensor* weights = isPlainMatrixLayer(node) ? weightsNamed(node.input(1), 2) : nullptr;
        if (weights == nullptr) return false;
        const Tensor matrix = node.integer("transB") != 0 ? weights->transposed({1, 0}) : *weights;
        const Quantizer fitted = fittedTo(matrix);
        CodeWriter(graph, m_names, m_target)
            .addDynamicLayer(node, node.input(0), fitted.encode(matrix, fitted.storage()), fitted);
        return true;
    }

    const Plan& m_plan;
    const Target& m_target;
    NameSource& m_names;
    std::vector<const Graph*> m_scopes;
};

}  // namespace

bool hasDynamicForm(const Graph& graph, const Node& node) {
    if (isPlainLstm(node)) return graph.constant(node.input(1)) != nullptr && graph.constant(node.input(2)) != nullptr;
    return !node.is("If") && std::ranges::any_of(node.bodies(), [](const auto& body) {
        return anyNode(*body, [](const Node& inner) { return isPlainMatrixLayer(inner) || isPlainLstm(inner); });
    });
}

void writeDynamicForms(Graph& lowered, const Plan& plan, const Target& target, NameSource& names) {
    if (plan.dynamic.empty()) return;
    DynamicWriter writer(plan, target, names);
    writer.rewrite(lowered);
    if (writer.hasWrittenLstm) lowered.opsets.emplace(kRuntimeDomain, 1);
}

}  // namespace equant
