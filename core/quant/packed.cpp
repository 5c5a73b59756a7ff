#include "core/quant/packed.h"

#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/quant/residual_norms.h"

#include <cmath>

namespace equant {
namespace {

/// A form's scales for outputs that are each multiplied by a factor. Null if 16 bits cannot hold them.
Tensor scalesTimes(const Tensor& scales, const Tensor& factors) {
    // A quarter of the noise of 8-bit codes.
    constexpr float kMostError = 0.002F;
    const Tensor exact = scaledAlong(scales.loaded().cast(DataType::Float), 0, factors.floats());
    const Tensor stored = exact.cast(scales.type());
    const auto isKept = [](float wanted, float got) { return std::abs(got - wanted) <= kMostError * std::abs(wanted); };
    return std::ranges::equal(exact.floats(), stored.toFloats(), isKept) ? stored : Tensor();
}

class PackedWriter {
public:
    PackedWriter(const Graph& graph, const PackedLayers& layers)
        : m_source(graph), m_layers(layers), m_index(graph), m_names(graph), m_result(graph) {}

    Graph write() && {
        m_result.nodes.clear();
        m_result.opsets.emplace(kRuntimeDomain, 1);
        for (const Node& node : m_source.nodes) moveFactorsThroughGate(node);
        for (const Node& node : m_source.nodes) {
            const PackedForm* form = shippedForm(m_layers, node.name);
            m_node = node.name;
            if (form == nullptr) {
                m_result.nodes.push_back(node);
            } else if (node.is("Gather")) {
                writeLookup(node, *form);
            } else {
                writeLayer(node, *form);
            }
        }
        m_result.prune();
        fuseResidualNorms(m_result);
        return std::move(m_result);
    }

private:
    std::string add(const std::string& op, Names inputs, std::map<std::string, Attribute> attributes = {}) {
        const std::string name = m_names.fresh(m_node + "/" + op);
        m_result.nodes.push_back(
            {name, op, std::move(inputs), {m_names.fresh(name + "/output")}, std::move(attributes)});
        return m_result.nodes.back().output();
    }
    std::string asFloats(const std::string& tensor) {
        return add("Cast", {tensor}, {{"to", int64_t(DataType::Float)}});
    }

    /// A form's tensor, once for all who read it.
    std::string stored(const Tensor& part, const char* role) {
        std::string& name = m_stored[&part];
        if (name.empty()) m_result.constants[name = m_names.fresh(m_node + "/" + role)] = part;
        return name;
    }
    std::string small(const Tensor& value) {
        std::string& name = m_small[value.hash(value.rank())];
        if (name.empty()) m_result.constants[name = m_names.fresh("packing/constant")] = value;
        return name;
    }
    std::string integers(const Shape& values) { return small(Tensor::list(values)); }

    /// Where a layer reads a gate times another layer's result, its factors go into that one's scales.
    void moveFactorsThroughGate(const Node& node) {
        const PackedForm* form = shippedForm(m_layers, node.name);
        const Node* gated = m_index.producer(node.input(0));
        if (form == nullptr || form->factors.isNull() || node.is("Gather") || gated == nullptr || !gated->is("Mul") ||
            m_index.soleConsumer(gated->output()) != &node || gated->input(0) == gated->input(1))
            return;
        for (const std::string& operand : gated->inputs) {
            const Node* source = m_index.producer(operand);
            const PackedForm* own =
                source != nullptr && source->is("MatMul") ? shippedForm(m_layers, source->name) : nullptr;
            if (own == nullptr || m_index.soleConsumer(operand) != gated ||
                own->scales.shape()[0] != int64_t(form->factors.size()))
                continue;
            if (const Tensor scales = scalesTimes(own->scales, form->factors); !scales.isNull()) {
                m_changedScales[source->name] = scales;
                m_scaled[{node.input(0), form->factors.hash()}] = node.input(0);
                return;
            }
        }
    }

    /// The factors go into a normalization's gains where they can.
    std::string scaledInput(const std::string& input, const PackedForm& form) {
        if (form.factors.isNull()) return input;
        std::string& name = m_scaled[{input, form.factors.hash()}];
        if (!name.empty()) return name;
        const Node* before = m_index.producer(input);
        const auto slot = before != nullptr && before->is("Mul") ? constantOperand(m_source, *before) : std::nullopt;
        const Tensor* gains = slot ? m_source.constant(before->input(*slot)) : nullptr;
        if (gains == nullptr || gains->shape() != form.factors.shape())
            return name = add("Mul", {input, stored(form.factors, "factors")});
        const std::string folded = m_names.fresh(m_node + "/gains");
        m_result.constants[folded] = scaledAlong(*gains, 0, form.factors.floats());
        return name = add("Mul", {before->input(1 - *slot), folded});
    }

    /// The input with each token's largest value made 1, and those values. The kernel has one range for all tokens.
    const Names& levelled(const std::string& input) {
        Names& both = m_levelled[input];
        if (!both.empty()) return both;
        const std::string sizes = add("Abs", {input});
        const std::string largest = m_source.opset() < 18 ? add("ReduceMax", {sizes}, {{"axes", Shape{-1}}})
                                                          : add("ReduceMax", {sizes, integers({-1})});
        const std::string peaks = add("Add", {largest, small(Tensor::scalar(1e-20F))});
        return both = {add("Div", {input, peaks}), peaks};
    }

    void addKernel(const Node& node, const char* op, Names inputs, std::map<std::string, Attribute> attributes = {}) {
        m_result.nodes.push_back({node.name,
                                  op,
                                  std::move(inputs),
                                  {m_names.fresh(node.name + "/product")},
                                  std::move(attributes),
                                  kRuntimeDomain});
    }

    void writeLayer(const Node& node, const PackedForm& form) {
        const Layer layer = Layer::of(m_source, node).value();
        const std::string input = scaledInput(node.input(0), form);
        const std::string codes = stored(form.codes, "codes");
        const auto changed = m_changedScales.find(node.name);
        const std::string scales = stored(changed != m_changedScales.end() ? changed->second : form.scales, "scales");
        if (form.precision == Precision::Dynamic) {
            const Names& both = levelled(input);
            Names inputs{both[0], codes, scales};
            if (form.codes.type() == DataType::UInt8) inputs.push_back(small(Tensor::scalar(uint8_t(128))));
            addKernel(node, "DynamicQuantizeMatMul", inputs);
            add("Mul", {m_result.nodes.back().output(), both[1]});
        } else {
            Names inputs{input, codes, asFloats(scales)};
            if (!form.zeroPoints.isNull()) inputs.push_back(stored(form.zeroPoints, "zero_points"));
            const int64_t bits = bitsOf(form.precision);
            // At this level the kernel rounds each block of its input to 8 bits, and multiplies integers.
            addKernel(node, "MatMulNBits", inputs,
                      {{"K", int64_t(layer.inputs())},
                       {"N", int64_t(layer.outputs())},
                       {"bits", bits},
                       {"block_size", form.codes.shape()[2] * 8 / bits},
                       {"accuracy_level", int64_t(4)}});
        }
        if (!layer.bias.empty()) add("Add", {m_result.nodes.back().output(), layer.bias});
        m_result.nodes.back().outputs = node.outputs;
    }

    /// Each byte becomes its low and its high half, along a new last axis.
    std::string halvesOf(const std::string& bytes) {
        const std::string shifted =
            add("Div", {add("Unsqueeze", {bytes, integers({-1})}), small(Tensor::list(std::vector{1.F, 16.F}))});
        return add("Mod", {add("Floor", {shifted}), small(Tensor::scalar(16.F))}, {{"fmod", int64_t(1)}});
    }

    /// The first `count` values of each token's row.
    std::string firstOfRows(const std::string& rows, int64_t count) {
        return add("Slice",
                   {add("Reshape", {rows, integers({0, -1})}), integers({0}), integers({count}), integers({1})});
    }

    /// Only the rows that are looked up become floats.
    void writeLookup(const Node& node, const PackedForm& form) {
        const int64_t width = m_source.constants.at(node.input(0)).shape()[1];
        const bool isDynamic = form.precision == Precision::Dynamic;
        const std::string tokens = add("Reshape", {node.input(1), integers({-1})});
        const auto rowsOf = [&](const std::string& table) { return asFloats(add("Gather", {table, tokens})); };
        const auto forEachBlock = [&](const std::string& values) { return add("Unsqueeze", {values, integers({-1})}); };
        const std::string codes = stored(form.codes, "codes");
        std::string rows = rowsOf(isDynamic ? add("Transpose", {codes}) : codes);
        if (form.precision == Precision::Int4) {
            const std::string zeros =
                firstOfRows(halvesOf(rowsOf(stored(form.zeroPoints, "zero_points"))), form.codes.shape()[1]);
            rows = add("Sub", {add("Reshape", {halvesOf(rows), integers({0, 0, -1})}), forEachBlock(zeros)});
        } else if (form.codes.type() == DataType::UInt8) {
            rows = add("Sub", {rows, small(Tensor::scalar(128.F))});
        }
        rows = firstOfRows(add("Mul", {rows, forEachBlock(rowsOf(stored(form.scales, "scales")))}), width);
        if (!form.factors.isNull()) rows = add("Mul", {rows, stored(form.factors, "factors")});
        add("Reshape",
            {rows, add("Concat", {add("Shape", {node.input(1)}), integers({width})}, {{"axis", int64_t(0)}})});
        m_result.nodes.back().name = node.name;
        m_result.nodes.back().outputs = node.outputs;
    }

    const Graph& m_source;
    const PackedLayers& m_layers;
    GraphIndex m_index;
    NameSource m_names;
    Graph m_result;
    std::string m_node;
    std::map<const Tensor*, std::string> m_stored;
    std::map<uint64_t, std::string> m_small;
    std::map<std::pair<std::string, uint64_t>, std::string> m_scaled;
    std::map<std::string, Names> m_levelled;
    std::map<std::string, Tensor> m_changedScales;
};

}  // namespace

const PackedForm* shippedForm(const PackedLayers& layers, const std::string& node) {
    const auto found = layers.find(node);
    if (found == layers.end() || found->second.inUse() == nullptr) return nullptr;
    const auto tied = layers.find(found->second.tiedTo);
    return tied != layers.end() && tied->second.inUse() != nullptr ? tied->second.inUse() : found->second.inUse();
}

Graph lowerPacked(const Graph& graph, const PackedLayers& layers) { return PackedWriter(graph, layers).write(); }

}  // namespace equant
