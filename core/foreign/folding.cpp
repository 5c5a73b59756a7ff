#include "core/foreign/folding.h"
#include "core/base/text.h"
#include "core/foreign/integer_operators.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/passes/fold_constants.h"

#include <cmath>
#include <utility>

namespace equant {
namespace {

constexpr const char* kRoundedEnding = "/equant_rounded";
/// The first with Round.
constexpr int64_t kRoundingOpset = 11;

Scheme schemeOfCodes(DataType type) {
    // Unpacked 4-bit codes come as floats.
    const int bits = type == DataType::Float ? 4 : bitsOf(type);
    const Precision narrow = bits == 4 ? Precision::Int4 : Precision::Int8;
    return {.precision = bits > 8 ? Precision::Int16 : narrow,
            .isSigned = contains(std::array{DataType::Int4, DataType::Int8, DataType::Int16, DataType::Int32}, type)};
}

class QuantizerFolder {
public:
    explicit QuantizerFolder(Graph graph) : m_graph(std::move(graph)) {}

    FoldedModel run() && {
        for (const Node& node : m_graph.nodes) {
            if (const auto value = node.attribute<Tensor>("value"); node.is("Constant") && !value.isNull())
                m_graph.constants[node.output()] = value;
        }
        std::erase_if(m_graph.nodes, [&](const Node& node) {
            return node.is("Constant") && m_graph.constants.contains(node.output());
        });
        const NameSet dynamic = spellOutIntegerOperators(m_graph);
        for (Node& node : std::exchange(m_graph.nodes, {})) visit(std::move(node));
        keepOutputNames();
        m_graph.values.clear();
        m_graph.prune();
        // The nodes that hold a second quantizer would go too.
        if (!m_requantizes) foldConstants(m_graph);
        if (m_graph.opset() < kRoundingOpset) convertOpset(m_graph, kWorkingOpset);
        inferShapes(m_graph);
        Plan plan = planOf(dynamic);
        return {std::move(m_graph), std::move(plan)};
    }

private:
    [[nodiscard]] std::string resolved(const std::string& tensor) const {
        const auto found = m_aliases.find(tensor);
        return found == m_aliases.end() ? tensor : found->second;
    }

    /// None unless its scales are constants that fit its input.
    [[nodiscard]] std::optional<Quantizer> quantizerOf(const Node& node) const {
        const Tensor* codes = m_graph.constant(node.input(0));
        const Tensor* scales = m_graph.constant(node.input(1));
        const Tensor* zeros = m_graph.constant(node.input(2));
        if (scales == nullptr || scales->type() != DataType::Float || (zeros == nullptr && !node.input(2).empty()))
            return {};
        DataType type = DataType(node.integer("output_dtype", int64_t(DataType::UInt8)));
        if (codes != nullptr && node.op == "DequantizeLinear") type = codes->type();
        if (zeros != nullptr) type = zeros->type();
        if (isFloating(type) && type != DataType::Float) return {};
        Quantizer quantizer{.scheme = schemeOfCodes(type), .scales = scales->toFloats()};
        for (const float zero : zeros != nullptr ? zeros->toFloats() : std::vector{0.F})
            quantizer.zeroPoints.push_back(int32_t(zero));
        if (scales->size() == 0 || quantizer.zeroPoints.empty()) return {};
        quantizer.zeroPoints.resize(scales->size(), quantizer.zeroPoints[0]);
        if (scales->size() == 1) return quantizer;
        const int64_t axis = node.integer("axis", 1);
        if (codes == nullptr || axis >= codes->rank() || axis < -codes->rank()) return {};
        quantizer.axis = int((axis + codes->rank()) % codes->rank());
        quantizer.blockSize = node.integer("block_size");
        return elementCount(quantizer.scaleShape(codes->shape())) == scales->size() ? std::optional(quantizer)
                                                                                    : std::nullopt;
    }

    void foldWeights(const Node& node, const Quantizer& quantizer) {
        const Tensor given = m_graph.constants.at(node.input(0));
        std::vector<float> values = given.toFloats();
        const bool encodes = node.op == "QuantizeLinear";
        quantizer.forEachRun(given.shape(), [&](size_t offset, size_t length, size_t index) {
            const auto zero = float(quantizer.zeroPoints[index]);
            for (float& value : std::span(values).subspan(offset, length)) {
                value = encodes ? std::clamp(std::nearbyint(value / quantizer.scales[index]) + zero,
                                             float(quantizer.lowest()), float(quantizer.highest()))
                                : (value - zero) * quantizer.scales[index];
            }
        });
        m_graph.constants[node.output()] = Tensor(given.shape(), std::move(values));
        m_weights[node.output()] = quantizer;
    }

    void foldActivation(const Node& node, const Quantizer& quantizer) {
        std::string tensor = resolved(node.input(0));
        if (const auto known = m_activations.find(tensor); known != m_activations.end() && known->second != quantizer) {
            m_graph.nodes.push_back({node.name, "Identity", {tensor}, node.outputs});
            if (m_aliases.contains(node.input(0))) m_roundedSlots[node.name] = {0};
            tensor = node.output();
            m_requantizes = true;
        }
        m_activations[tensor] = quantizer;
        m_aliases[node.output()] = tensor;
    }

    /// An operator that only moves codes, such as a Pad, may take a code as a constant too.
    void decodeOperands(Node& node, const Quantizer& quantizer) {
        for (std::string& name : node.inputs) {
            const Tensor* code = m_graph.constant(name);
            if (code == nullptr || code->type() != quantizer.storage() || code->size() != 1) continue;
            const Tensor value(code->shape(), std::vector{(code->toFloats()[0] - float(quantizer.zeroPoints[0])) *
                                                          quantizer.scales[0]});
            name += "/float/" + node.name;
            m_graph.constants[name] = value;
        }
    }

    void visit(Node node) {
        const bool converts = isOneOf(node.op, {"QuantizeLinear", "DequantizeLinear"});
        const bool readsGivenCodes = node.op == "DequantizeLinear" && m_graph.isInput(node.input(0));
        if (const auto quantizer = converts && !readsGivenCodes ? quantizerOf(node) : std::nullopt)
            return m_graph.constants.contains(node.input(0)) ? foldWeights(node, *quantizer)
                                                             : foldActivation(node, *quantizer);
        if (!converts && m_aliases.contains(node.input(0)))
            decodeOperands(node, m_activations.at(resolved(node.input(0))));
        for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
            if (m_aliases.contains(node.inputs[slot])) m_roundedSlots[node.name].push_back(slot);
            node.inputs[slot] = resolved(node.inputs[slot]);
        }
        // A body reads by name.
        for (const std::string& name : node.bodies().empty() ? Names() : node.reads()) {
            if (resolved(name) != name)
                m_graph.nodes.push_back({name + "/alias", "Identity", {m_aliases.extract(name).mapped()}, {name}});
        }
        m_graph.nodes.push_back(std::move(node));
    }

    void keepOutputNames() {
        for (ValueInfo& output : m_graph.outputs) {
            const std::string inner = resolved(output.name);
            if (!m_aliases.contains(output.name)) continue;
            m_roundedOutputs.insert(output.name);
            output = {output.name, DataType::Float, output.shape, output.axisNames};
            if (inner == output.name) continue;
            m_activations[output.name] = m_activations.at(inner);
            if (m_graph.isInput(inner) || m_graph.isOutput(inner)) {
                m_graph.nodes.push_back({output.name + "/alias", "Identity", {inner}, {output.name}});
                continue;
            }
            for (Node& node : m_graph.nodes) {
                std::ranges::replace(node.inputs, inner, output.name);
                std::ranges::replace(node.outputs, inner, output.name);
            }
        }
    }

    [[nodiscard]] bool readsRounded(const Node& node, size_t slot) const {
        const auto slots = m_roundedSlots.find(node.name);
        return slots != m_roundedSlots.end() && contains(slots->second, slot) &&
               m_activations.contains(node.input(slot));
    }

    [[nodiscard]] bool isRoundedForAll(const GraphIndex& index, const std::string& tensor) const {
        return m_activations.contains(tensor) && (!m_graph.isOutput(tensor) || m_roundedOutputs.contains(tensor)) &&
               std::ranges::all_of(index.consumers(tensor), [&](const Node* reader) {
                   return reader->is("Shape") ||
                          readsRounded(*reader, std::ranges::find(reader->inputs, tensor) - reader->inputs.begin());
               });
    }

    [[nodiscard]] Plan planOf(const NameSet& dynamic) const {
        const GraphIndex index(m_graph);
        Plan plan;
        for (const Node& node : m_graph.nodes) {
            NodePlan planned{.role = isWeightedOp(node) ? Role::Weighted : Role::Integer,
                             .isDynamic = dynamic.contains(node.name)};
            for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
                if (readsRounded(node, slot)) planned.inputs.push_back(slot);
            }
            std::ranges::copy_if(node.outputs, std::back_inserter(planned.outputs),
                                 [&](const std::string& tensor) { return isRoundedForAll(index, tensor); });
            if (Layer::of(m_graph, node) && m_weights.contains(node.input(1)))
                planned.weights = m_weights.at(node.input(1));
            if (node.is("Gather") && m_weights.contains(node.input(0)))
                plan.tables[node.name].quantizer = m_weights.at(node.input(0));
            for (const std::string& tensor : planned.tensorsOf(node)) {
                ScaleGroup& group = plan.addGroup(tensor, m_activations.at(tensor).scheme);
                group.range = m_activations.at(tensor).range();
                group.chooser = Chooser::Source;
            }
            if (planned.weights || !planned.inputs.empty() || !planned.outputs.empty())
                plan.nodes[node.name] = std::move(planned);
        }
        return plan;
    }

    Graph m_graph;
    std::unordered_map<std::string, std::string> m_aliases;  ///< from a quantizer's result to the tensor that it rounds
    std::unordered_map<std::string, Quantizer> m_activations;
    std::unordered_map<std::string, Quantizer> m_weights;
    std::unordered_map<std::string, std::vector<size_t>> m_roundedSlots;
    NameSet m_roundedOutputs;
    bool m_requantizes = false;
};

void addRounding(Graph& graph, const std::string& tensor, const Quantizer& quantizer) {
    const std::string result = tensor + kRoundedEnding;
    const auto constant = [&](const char* ending, float value) {
        graph.constants[result + ending] = Tensor::scalar(value);
        return result + ending;
    };
    const std::string scale = constant("/scale", quantizer.scales[0]);
    const Range range = quantizer.range();
    graph.nodes.push_back({result + "/clip",
                           "Clip",
                           {tensor, constant("/low", range.min), constant("/high", range.max)},
                           {result + "/clipped"}});
    graph.nodes.push_back({result + "/divide", "Div", {result + "/clipped", scale}, {result + "/steps"}});
    graph.nodes.push_back({result + "/round", "Round", {result + "/steps"}, {result + "/codes"}});
    graph.nodes.push_back({result + "/multiply", "Mul", {result + "/codes", scale}, {result}});
}

}  // namespace

bool holdsQuantizers(const Graph& graph) {
    return std::ranges::any_of(graph.nodes, [](const Node& node) {
        return node.op.starts_with("QLinear") ||
               isOneOf(node.op, {"DequantizeLinear", "ConvInteger", "MatMulInteger", "MatMulNBits",
                                 "DynamicQuantizeMatMul", "MatMulIntegerToFloat", "QGemm"});
    });
}

FoldedModel foldQuantizers(Graph graph) { return QuantizerFolder(std::move(graph)).run(); }

Graph withQuantizers(Graph graph, const Plan& plan) {
    NameSet rounded;
    const auto round = [&](const std::string& tensor) {
        if (rounded.insert(tensor).second) addRounding(graph, tensor, plan.quantizer(tensor).value());
        return tensor + kRoundedEnding;
    };
    for (Node& node : std::exchange(graph.nodes, {})) {
        const NodePlan planned = plan.node(node.name) != nullptr ? *plan.node(node.name) : NodePlan();
        for (const size_t slot : planned.inputs) node.inputs[slot] = round(node.inputs[slot]);
        if (planned.isDynamic) {
            const std::string own = node.name + kRoundedEnding;
            const Names codes{own + "/codes", own + "/scale", own + "/zero"};
            graph.nodes.push_back({own + "/quantize", "DynamicQuantizeLinear", {node.input(0)}, codes});
            graph.nodes.push_back({own + "/dequantize", "DequantizeLinear", codes, {own + "/input"}});
            node.inputs[0] = own + "/input";
        }
        graph.nodes.push_back(std::move(node));
        std::ranges::for_each(planned.outputs, round);
    }
    return graph;
}

std::string asWritten(const Plan& plan, const std::string& tensor) {
    const bool isRounded =
        std::ranges::any_of(plan.nodes, [&](const auto& entry) { return contains(entry.second.outputs, tensor); });
    return isRounded ? tensor + kRoundedEnding : tensor;
}

}  // namespace equant
