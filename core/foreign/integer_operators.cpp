#include "core/foreign/integer_operators.h"
#include <utility>
#include "core/base/text.h"
#include "core/graph/node_writer.h"

namespace equant {
namespace {

class IntegerSpeller {
public:
    IntegerSpeller(const Node& node, NodeWriter& writer) : m_node(node), m_writer(writer) {}

    bool spell(NameSet& dynamic) {
        const std::string plain = m_node.op.starts_with("QLinear") ? m_node.op.substr(7) : "";
        if (plain == "Conv") return finish(plain, {operand(0), operand(3, 0), bias(8)}, 6);
        if (plain == "MatMul") return finish(plain, {operand(0), operand(3, -1)}, 6);
        if (plain == "Add" || plain == "Mul") return finish(plain, {operand(0), operand(3)}, 6);
        if (m_node.op == "QGemm")
            return finish("Gemm", {operand(0), operand(3, m_node.integer("transB") != 0 ? 0 : 1), bias(6)}, 7);
        if (isOneOf(plain, {"Sigmoid", "LeakyRelu", "Softmax", "AveragePool", "GlobalAveragePool"}) &&
            m_node.integer("channels_last") == 0)
            return finish(plain, {operand(0)}, 3);
        if (plain == "Concat") {
            Names parts;
            for (size_t slot = 2; slot < m_node.inputs.size(); slot += 3) parts.push_back(operand(slot));
            return finish(plain, parts, 0);
        }
        if (m_node.op == "MatMulNBits") return spellBlocks();
        if (m_node.op == "MatMulIntegerToFloat") {
            const auto side = [&](size_t slot) {
                return m_writer.add("DequantizeLinear",
                                    {m_node.input(slot), m_node.input(slot + 2), m_node.input(slot + 4)},
                                    {{"axis", int64_t(-1)}});
            };
            name("MatMul", {side(0), side(1)}, {}, m_node.input(6).empty() ? "" : "Add", {m_node.input(6)});
            return true;
        }
        if (m_node.op != "DynamicQuantizeMatMul") return false;
        dynamic.insert(m_node.name);
        return finishProduct(operand(1, -1), m_node.input(4));
    }

private:
    /// The codes in `slot` have their scale and their zero point in the next two.
    std::string operand(size_t slot, int64_t axis = 1) {
        return m_writer.add("DequantizeLinear", {m_node.input(slot), m_node.input(slot + 1), m_node.input(slot + 2)},
                            {{"axis", axis}});
    }

    /// Its scale is the product of the operands'.
    std::string bias(size_t slot) {
        const Graph& graph = m_writer.graph();
        if (m_node.input(slot).empty()) return {};
        const Tensor* scales = graph.constant(m_node.input(4));
        const auto inputScale = graph.scalar(m_node.input(1));
        const std::string product = scales != nullptr && inputScale
                                        ? m_writer.constant(scaledAlong(*scales, scales->rank(), {&*inputScale, 1}))
                                        : m_writer.add("Mul", {m_node.input(1), m_node.input(4)});
        return m_writer.add("DequantizeLinear", {m_node.input(slot), product}, {{"axis", int64_t(0)}});
    }

    /// The float operator keeps the node's name, and `last`, if there is one, gets its outputs.
    void name(const std::string& op, const Names& inputs, const NodeWriter::Attributes& attributes,
              const std::string& last, Names more) {
        if (last.empty()) return m_writer.finish(op, inputs, attributes);
        more.insert(more.begin(), m_writer.add(op, inputs, attributes));
        m_writer.finish(last, more);
        std::vector<Node>& nodes = m_writer.graph().nodes;
        std::swap(nodes.back().name, nodes[nodes.size() - 2].name);
    }

    bool finish(const std::string& op, Names inputs, size_t scaleSlot) {
        if (inputs.back().empty()) inputs.pop_back();
        NodeWriter::Attributes attributes = m_node.attributes;
        attributes.erase("channels_last");
        attributes.erase("opset");
        name(op, inputs, attributes, m_node.input(scaleSlot).empty() ? "" : "QuantizeLinear",
             {m_node.input(scaleSlot), m_node.input(scaleSlot + 1)});
        return true;
    }

    bool finishProduct(const std::string& weights, const std::string& offsets) {
        name("MatMul", {m_node.input(0), weights}, {}, offsets.empty() ? "" : "Add", {offsets});
        return true;
    }

    /// Four bits each, as outputs by blocks of inputs.
    bool spellBlocks() {
        const Graph& graph = m_writer.graph();
        const Tensor* codes = graph.constant(m_node.input(1));
        const Tensor* scales = graph.constant(m_node.input(2));
        const Tensor* zeros = graph.constant(m_node.input(3));
        if (codes == nullptr || scales == nullptr || codes->rank() != 3 || m_node.integer("bits", 4) != 4 ||
            !m_node.input(4).empty() || (zeros != nullptr && zeros->type() != DataType::UInt8))
            return false;
        const int64_t outputs = codes->shape()[0];
        const int64_t blocks = codes->shape()[1];
        const auto unpacked = [&](const Tensor& packed, int64_t rows) {
            const Tensor all = Tensor(DataType::UInt4, {outputs, int64_t(2 * packed.size()) / outputs}, packed.bytes())
                                   .cast(DataType::Float)
                                   .transposed({1, 0});
            const Shape shape{rows, outputs};
            return m_writer.constant(
                Tensor(DataType::Float, shape, all.bytes().slice(0, byteCount(DataType::Float, shape))));
        };
        const Names inputs{unpacked(*codes, m_node.integer("K")),
                           m_writer.constant(scales->reshaped({outputs, blocks}).transposed({1, 0})),
                           zeros != nullptr ? unpacked(*zeros, blocks) : m_writer.constant(Tensor::scalar(8.F))};
        return finishProduct(m_writer.add("DequantizeLinear", inputs,
                                          {{"axis", int64_t(0)}, {"block_size", m_node.integer("block_size")}}),
                             m_node.input(5));
    }

    const Node& m_node;
    NodeWriter& m_writer;
};

/// DynamicQuantizeLinear, an integer product, a Cast and a Mul by both scales become one float layer.
NameSet joinDynamicProducts(Graph& graph, NameSource& names) {
    const GraphIndex index(graph);
    NameSet dynamic;
    std::vector<Node> added;
    for (Node& node : graph.nodes) {
        const Node* ranging = node.is({"MatMulInteger", "ConvInteger"}) ? index.producer(node.input(0)) : nullptr;
        const Node* cast =
            ranging != nullptr && ranging->is("DynamicQuantizeLinear") ? index.soleConsumer(node.output()) : nullptr;
        const Node* rescale = cast != nullptr && cast->is("Cast") ? index.soleConsumer(cast->output()) : nullptr;
        if (rescale == nullptr || !rescale->is("Mul")) continue;
        const Node* scales = index.producer(rescale->input(rescale->input(0) == cast->output() ? 1 : 0));
        if (scales == nullptr || !scales->is("Mul") || !contains(scales->inputs, ranging->outputs.at(1))) continue;
        const bool isConv = node.is("ConvInteger");
        added.push_back({names.fresh(node.name + "/weights"),
                         "DequantizeLinear",
                         {node.input(1), scales->input(scales->input(0) == ranging->outputs[1] ? 1 : 0), node.input(3)},
                         {names.fresh(node.input(1) + "/float")},
                         {{"axis", int64_t(isConv ? 0 : -1)}}});
        node.op = isConv ? "Conv" : "MatMul";
        node.inputs = {ranging->input(0), added.back().output()};
        node.outputs = std::exchange(graph.nodes[rescale - graph.nodes.data()].outputs, {names.fresh("unused")});
        graph.nodes[cast - graph.nodes.data()].inputs = node.outputs;
        dynamic.insert(node.name);
    }
    graph.nodes.insert(graph.nodes.begin(), added.begin(), added.end());
    graph.sort();
    graph.prune();
    return dynamic;
}

}  // namespace

NameSet spellOutIntegerOperators(Graph& graph) {
    NameSource names(graph);
    NameSet dynamic = joinDynamicProducts(graph, names);
    respellNodes(graph, names, [&](const Graph&, const Node& node, NodeWriter& writer) {
        return IntegerSpeller(node, writer).spell(dynamic);
    });
    return dynamic;
}

}  // namespace equant
