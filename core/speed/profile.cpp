#include "core/speed/profile.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/runtime/runtime.h"

namespace equant {
namespace {

/// The runtime names a fused kernel after one of its nodes or tensors, with words of its own around that. So each of
/// them gets a mark for a name, which can be found again and needs no escaping.
class Marks {
public:
    Marks(const Graph& model, const Graph& named) {
        anyNode(named, [&](const Node& node) {
            m_ops[node.name] = node.op;
            m_inputs[node.name] = node.inputs;
            for (const std::string& tensor : node.outputs) m_writers[tensor] = node.name;
            for (const std::string& tensor : node.inputs) m_readers.emplace(tensor, node.name);
            return false;
        });
        markTensors(model);
        marked = renamedGraph(model, m_tensorMarks);
        markNodes(marked);
    }

    /// The node that a kernel's or a tensor's name leads back to; empty if it has no mark.
    [[nodiscard]] std::string ownerOf(const std::string& name) const {
        const size_t start = name.find(kOpening);
        if (start == std::string::npos) return m_readers.contains(name) ? m_readers.at(name) : "";
        return m_owners.at(std::stoul(name.substr(start + kOpening.size())));
    }
    [[nodiscard]] std::string opOf(const std::string& node) const { return m_ops.contains(node) ? m_ops.at(node) : ""; }
    /// A layer's kernel may be named after the last of the nodes that were fused into it.
    [[nodiscard]] std::string layerBehind(const std::string& node, int steps = 3) const {
        if (isOneOf(opOf(node), {"Conv", "Gemm", "MatMul"})) return node;
        for (const std::string& input : steps > 0 && m_inputs.contains(node) ? m_inputs.at(node) : Names()) {
            std::string layer = m_writers.contains(input) ? layerBehind(m_writers.at(input), steps - 1) : "";
            if (!layer.empty()) return layer;
        }
        return {};
    }
    [[nodiscard]] static bool isMarked(const std::string& name) { return name.find(kOpening) != std::string::npos; }

    Graph marked;

private:
    static constexpr std::string_view kOpening = "@equant";

    /// Lowering names its helpers after what they serve, with a suffix.
    std::string markFor(std::string name, bool isTensor) {
        const auto ownerNamed = [&](const std::string& key) {
            if (m_ops.contains(key) && !(isTensor && m_writers.contains(key))) return key;
            return m_writers.contains(key) ? m_writers.at(key) : ownerOf(key);
        };
        while (ownerNamed(name).empty() && name.find('/') != std::string::npos) name.erase(name.rfind('/'));
        m_owners.push_back(ownerNamed(name));
        return fmt::format("{}{}@", kOpening, m_owners.size() - 1);
    }

    void markTensors(const Graph& model) {
        anyNode(model, [&](const Node& node) {
            for (const std::string& tensor : node.outputs) {
                if (!tensor.empty())
                    m_tensorMarks[tensor] =
                        markFor(m_ops.contains(node.name) ? node.name : tensor, !m_ops.contains(node.name));
            }
            return false;
        });
    }

    void markNodes(Graph& graph) {
        for (ValueInfo& output : graph.outputs) {
            if (m_tensorMarks.contains(output.name)) output.name = m_tensorMarks.at(output.name);
        }
        for (Node& node : graph.nodes) {
            node.name = markFor(node.name, false);
            changeBodies(node, [this](Graph& body) { markNodes(body); });
        }
    }

    std::map<std::string, std::string> m_ops;
    std::map<std::string, Names> m_inputs;
    std::map<std::string, std::string> m_writers;
    std::map<std::string, std::string> m_readers;
    std::map<std::string, std::string> m_tensorMarks;
    Names m_owners;
};

bool converts(const Node& kernel, const Marks& marks) {
    if (isOneOf(kernel.op, {"QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", "ReorderInput",
                            "ReorderOutput", "FakeQuantize", "Convert", "Reorder"}))
        return true;
    const bool isOwn = Marks::isMarked(kernel.name) && marks.opOf(marks.ownerOf(kernel.name)) == kernel.op;
    return isOneOf(kernel.op, {"Transpose", "Sum"}) && !isOwn;
}

}  // namespace

std::vector<LayerTime> profileLayers(const Graph& model, const Graph& named, const Feed& feed,
                                     const TimingOptions& timing, double seconds, const Context& context) {
    const Marks marks(model, named);
    const Runtime& runtime = runtimes().at(timing.on(context.backend).runtime);
    std::vector<LayerTime> layers;
    std::map<std::string, std::string> writers;  // of the optimized graph's tensors
    for (const auto& [kernel, ms, elements] :
         runtime.profile(marks.marked, feed, timing.on(context.backend), seconds, context.stop)) {
        const bool isConversion = converts(kernel, marks);
        const std::string before =
            writers.contains(kernel.input(0)) ? writers.at(kernel.input(0)) : marks.ownerOf(kernel.input(0));
        std::string node = Marks::isMarked(kernel.name) ? marks.ownerOf(kernel.name) : "";
        if (node.empty() && !isConversion && !kernel.outputs.empty()) node = marks.ownerOf(kernel.output());
        if (node.empty()) node = before.empty() && !layers.empty() ? layers.back().node : before;
        const std::string layer = isOneOf(kernel.op, {"Conv", "FusedConv", "Gemm", "FusedGemm", "FusedMatMul",
                                                      "MatMulIntegerToFloat", "Convolution", "GroupConvolution"}) ||
                                          kernel.op.starts_with("FullyConnected")
                                      ? marks.layerBehind(node)
                                      : "";
        if (!layer.empty()) node = layer;
        for (const std::string& tensor : kernel.outputs) writers[tensor] = node;
        layers.push_back({node, kernel.op, ms, isConversion, elements});
    }
    return layers;
}

std::vector<TimeComparison> sideBySide(const std::vector<LayerTime>& inFloat, const std::vector<LayerTime>& quantized) {
    std::vector<TimeComparison> rows;
    std::map<std::string, size_t> positions;
    const auto rowOf = [&](const std::string& node) -> TimeComparison& {
        if (positions.emplace(node, rows.size()).second) rows.push_back({node});
        return rows[positions.at(node)];
    };
    for (const LayerTime& layer : quantized) {
        TimeComparison& row = rowOf(layer.node);
        row.quantizedMs += layer.ms;
        if (layer.isConversion) row.conversionMs += layer.ms;
        if (!layer.isConversion && row.kernel.empty()) row.kernel = layer.op;
    }
    for (const LayerTime& layer : inFloat) rowOf(layer.node).floatMs += layer.ms;
    return rows;
}

}  // namespace equant
