#include "core/quant/lowering.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/graph/twins.h"
#include "core/quant/activations.h"
#include "core/quant/code_writer.h"
#include "core/quant/dynamic_forms.h"
#include "core/quant/kernel_guards.h"
#include "core/quant/shared_constants.h"
#include "core/quant/stored_weights.h"
#include "core/quant/tied_tables.h"
#include "core/quant/weights.h"
#include "core/runtime/openvino.h"

#include <cmath>

namespace equant {
namespace {

int64_t opsetFor(DataType storage) {
    if (storage == DataType::Float8) return 19;
    return bitsOf(storage) == 8 ? kWorkingOpset : 21;
}

class Lowerer {
public:
    Lowerer(Graph graph, const Plan& plan, const Target& target)
        : m_source(std::move(graph)), m_plan(plan), m_target(target), m_names(m_source) {}

    Graph run() {
        prepareSource();
        m_result = m_source;
        m_result.nodes.clear();
        const GraphIndex index(m_source);
        for (const Node& node : m_source.nodes) {
            if (!m_emitted.contains(node.name)) emit(node, index);
        }
        if (m_target.runsInOnnxRuntime) {
            keepMatMulsWhole();
            guardKernels(m_result, m_plan, m_target, m_names);
        }
        lendCodes();
        writeDynamicForms(m_result, m_plan, m_target, m_names);
        storeWeights(m_result, m_plan, m_names);
        m_result.prune();
        shareConstants(m_result, m_names);
        return std::move(m_result);
    }

private:
    /// Writes the refinements into the float graph, and raises the opset as far as the types need.
    void prepareSource() {
        int64_t opset = m_source.opset();
        Names shifted;
        for (const Node& node : m_source.nodes) {
            const NodePlan* planned = m_plan.active(node.name);
            if (planned == nullptr) continue;
            if (!planned->biasShift.empty()) shifted.push_back(node.name);
            // A Cast reads 16 bits in any opset.
            if (planned->weights &&
                (planned->weights->scheme.precision != Precision::Int16 || !expandsAtLoad(node, *planned)))
                opset = std::max(opset, opsetFor(planned->weights->storage()));
            for (const std::string& tensor : planned->tensorsOf(node)) {
                if (const auto quantizer = m_plan.quantizer(tensor))
                    opset = std::max(opset, opsetFor(activationStorage(*quantizer)));
            }
        }
        for (const std::string& name : shifted) shiftBias(m_source, name, m_plan.nodes.at(name).biasShift, m_names);
        std::vector<std::pair<const BranchPlan*, Graph>> branches;
        for (const BranchPlan& branch : m_plan.branches) {
            if (!branch.active || m_source.findNode(branch.node) == nullptr) continue;
            branches.emplace_back(&branch, lower(*branch.graph, *branch.plan, m_target));
            opset = std::max(opset, branches.back().second.opset());
        }
        if (opset != m_source.opset()) {
            convertOpset(m_source, opset);
            m_names = NameSource(m_source);
        }
        for (auto& [branch, lowered] : branches) {
            convertOpset(lowered, opset);
            m_source.opsets.insert(lowered.opsets.begin(), lowered.opsets.end());
            replaceBranch(m_source.node(branch->node), branch->attribute, lowered, m_names);
        }
    }

    /// ONNX Runtime turns a MatMul and its bias into a Gemm between Reshapes, which then finds no integer kernel. It
    /// leaves a bias of a rank above two alone, and one that a Sum adds.
    void keepMatMulsWhole() {
        const GraphIndex sources(m_source);
        const GraphIndex index(m_result);
        for (Node& node : m_result.nodes) {
            const auto slot = node.is("Add") ? constantOperand(m_result, node) : std::nullopt;
            const Node* layer = slot ? index.producer(node.input(1 - *slot)) : nullptr;
            const NodePlan* planned = layer != nullptr && layer->is("MatMul") ? m_plan.active(layer->name) : nullptr;
            if (planned == nullptr || !planned->weights || expandsAtLoad(sources.node(layer->name), *planned)) continue;
            const Tensor bias = m_result.constants.at(node.input(*slot));
            const int rank = m_source.rankOf(sources.node(layer->name).input(0)).value_or(0);
            if (rank == 2 && planned->weights->blockSize > 0) node.op = "Sum";
            if (rank < 3 || bias.rank() != 1) continue;
            Shape shape(rank, 1);
            shape.back() = bias.shape()[0];
            node.inputs[*slot] = m_names.fresh(node.input(*slot) + "/broadcast");
            m_result.constants[node.input(*slot)] = bias.reshaped(shape);
        }
    }

    /// Whatever else reads a layer's weights gets them from that layer's codes.
    void lendCodes() {
        if (m_plan.storing.empty()) return;
        const Twins twins(m_source);
        const GraphIndex index(m_source);
        const auto isServed = [&](const Node* reader) {
            return m_plan.stores(reader->name) || reader->is({"Shape", "Size"});
        };
        const size_t before = m_result.nodes.size();
        for (const auto& [name, value] : m_source.constants) {
            const Twins::Readers* readers = twins.readersOf(value);
            const Node* layer = readers != nullptr ? readers->firstLayer : nullptr;
            const NodePlan* planned = layer != nullptr ? m_plan.active(layer->name) : nullptr;
            if (planned == nullptr || !planned->weights || planned->weights->storage() == DataType::Float8 ||
                planned->weights->blockSize > 0 || name == layer->input(1) ||
                !std::ranges::all_of(index.consumers(name), isServed))
                continue;
            m_write.storeExpandable(name, weightsOf(m_source, *layer, *planned), *planned->weights, false);
            m_result.nodes.back().outputs = {name};
            m_result.constants.erase(name);
        }
        std::ranges::rotate(m_result.nodes, m_result.nodes.begin() + ptrdiff_t(before));
    }

    /// Looks up the codes and their row's scale, so that the table is never dequantized as a whole.
    void emitLookup(Node gather, const Quantizer& own) {
        const std::string table = gather.input(0);
        const std::string result = gather.output();
        const std::optional<TableTie> tie = tieOf(m_source, m_source.constants.at(table));
        const NodePlan* tied = tie ? m_plan.active(tie->layer->name) : nullptr;
        const bool shares = tied != nullptr && tied->weights && tied->weights->scheme.precision == Precision::Int8 &&
                            tied->weights->scheme.symmetric && tied->weights->axis;
        const Quantizer& quantizer = shares ? *tied->weights : own;
        const Tensor scales({std::ssize(quantizer.scales), 1}, quantizer.scales);
        const std::string rowScales =
            m_write.add("Gather", gather.name + "/scale",
                        {shares ? m_write.add("Unsqueeze", table + "/scales",
                                              {m_write.store(table + "/scale", Tensor::list(quantizer.scales)),
                                               m_write.store("axis", Tensor::list(Shape{1}))})
                                : m_write.store(table + "/scale", scales),
                         gather.input(1)});
        gather.inputs[0] =
            shares ? tiedCodes(table, *tie->layer, *tied)
                   : m_write.store(table + "/quantized", own.encode(m_source.constants.at(table), DataType::Int8));
        gather.outputs = {m_names.fresh(result + "/codes")};
        m_result.nodes.push_back(gather);
        Names operands{gather.output(), m_write.store("one", Tensor::scalar(1.F))};
        if (quantizer.zeroPoints[0] != 0)
            operands.push_back(m_write.store(table + "/zero_point",
                                             packIntegers(quantizer.storage(), {}, {quantizer.zeroPoints.data(), 1})));
        std::string codes = m_write.dequantize(operands, result);
        if (shares && std::ranges::any_of(tie->factors, [](float factor) { return factor != 1; }))
            codes = m_write.add("Mul", gather.name + "/unsmooth",
                                {codes, m_write.store(table + "/factors", Tensor::list(tie->factors))});
        m_write.add("Mul", gather.name + "/rescale", {codes, rowScales}, result);
    }

    /// The layer's own codes, a row for each token. The runtime turns them once, as it loads the model.
    std::string tiedCodes(const std::string& table, const Node& layer, const NodePlan& planned) {
        const bool isTurned = layer.integer("transB") == 0 || planned.isDynamic;
        const std::string codes = m_write.store(table + "/quantized", codesOf(layer, planned));
        return isTurned ? m_write.add("Transpose", table + "/rows", {codes}) : codes;
    }

    /// A dynamic layer's are inputs by outputs.
    const Tensor& codesOf(const Node& layer, const NodePlan& planned) {
        Tensor& codes = m_codes[layer.name];
        if (!codes.isNull()) return codes;
        codes = planned.weights->encode(weightsOf(m_source, layer, planned), planned.weights->storage());
        if (planned.isDynamic && layer.integer("transB") != 0) codes = codes.transposed({1, 0});
        return codes;
    }

    /// Only a MatMul has a kernel for weights in blocks.
    void emitAsMatMul(const Node& gemm) {
        const Names added{m_names.fresh(gemm.name + "/product"), gemm.input(2)};
        m_result.nodes.push_back(
            {gemm.name, "MatMul", {gemm.input(0), gemm.input(1)}, added[1].empty() ? gemm.outputs : Names{added[0]}});
        if (!added[1].empty()) m_write.add("Add", gemm.name + "/add_bias", added, gemm.output());
    }

    void emit(const Node& source, const GraphIndex& index) {
        if (const auto table = m_plan.tables.find(source.name); table != m_plan.tables.end() && table->second.active)
            return emitLookup(source, table->second.quantizer);
        const NodePlan* planned = m_plan.active(source.name);
        if (planned != nullptr && planned->isDynamic)
            return m_write.addDynamicLayer(source, read(source.input(0), false), codesOf(source, *planned),
                                           *planned->weights);
        if (planned != nullptr && planned->role == Role::Passive && !isReadyQuantized(source.input(0), index))
            planned = nullptr;
        Node node = source;
        for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
            const bool quantized = planned != nullptr && contains(planned->inputs, slot);
            node.inputs[slot] = read(source.inputs[slot], quantized);
        }
        if (planned != nullptr && planned->weights) {
            quantizeParameters(source, *planned, node);
            if (node.is("Gemm") && planned->weights->blockSize > 0) return emitAsMatMul(node);
        } else if (isWeightedOp(node) && m_target.runsInOnnxRuntime && readsQuantized(source, node) &&
                   Layer::of(m_source, source)) {
            // At load, ONNX Runtime quantizes a float layer that sits between a DQ and a Q. A one-operand Sum hides it.
            node.inputs[0] = m_write.add("Sum", source.name + "/keep_float", {node.inputs[0]});
        }
        const auto quantizer =
            planned == nullptr || planned->outputs.empty() ? std::nullopt : m_plan.quantizer(planned->outputs[0]);
        if (!quantizer) return m_result.nodes.push_back(std::move(node));
        emitKernel(std::move(node), *planned, *quantizer, index);
    }

    [[nodiscard]] bool readsQuantized(const Node& source, const Node& lowered) const {
        return m_alwaysQuantized.contains(source.input(0)) || lowered.input(0) != source.input(0);
    }

    /// Whether a passive node's input is quantized whatever that node does.
    [[nodiscard]] bool isReadyQuantized(const std::string& tensor, const GraphIndex& index) const {
        return m_alwaysQuantized.contains(tensor) ||
               std::ranges::any_of(index.consumers(tensor), [&](const Node* reader) {
                   const NodePlan* planned = m_plan.active(reader->name);
                   return planned != nullptr && planned->role == Role::Weighted && !planned->inputs.empty();
               });
    }

    void emitKernel(Node node, const NodePlan& planned, const Quantizer& quantizer, const GraphIndex& index) {
        std::vector<Node> chain{std::move(node)};
        // A bias shift can have put an Add between a MatMul and its activation.
        const auto follower = [&] { return index.soleConsumer(chain.back().output()); };
        while (!contains(chain.back().outputs, planned.outputs[0]) && follower() != nullptr) {
            chain.push_back(*follower());
            m_emitted.insert(chain.back().name);
        }
        if (!contains(chain.back().outputs, planned.outputs[0])) {
            // Only a piece of the graph is being lowered, and it ends inside this kernel.
            m_result.nodes.insert(m_result.nodes.end(), chain.begin(), chain.end());
            return;
        }
        std::string current;
        for (Node& link : chain) {
            if (!current.empty()) {
                const auto passed = passRange(m_source, link);
                const bool onlyClampsFollow = std::all_of(&link, chain.data() + chain.size(), [&](const Node& n) {
                    return passRange(m_source, n).has_value();
                });
                if (onlyClampsFollow && clampsAlike(quantizer, *passed)) continue;
                // No kernel fuses a bound for each channel, so the layer's result is quantized before it too.
                if (link.is("Min"))
                    current = m_write.dequantize(m_write.quantize(current, link.name + "/input", quantizer),
                                                 link.name + "/input");
                *std::ranges::find_if(
                    link.inputs, [&](const std::string& name) { return !m_source.constants.contains(name); }) = current;
            }
            if (link.outputs.size() == 1) link.outputs[0] = m_names.fresh(link.output() + "/float");
            current = link.output();
            m_result.nodes.push_back(link);
        }
        const size_t last = m_result.nodes.size() - 1;
        for (size_t i = 0; i < planned.outputs.size(); ++i) {
            const std::string& tensor = planned.outputs[i];
            if (planned.outputs.size() > 1)
                current = m_result.nodes[last].outputs[i] = m_names.fresh(tensor + "/float");
            m_pairs[tensor] = m_write.quantize(current, tensor, m_plan.quantizer(tensor).value_or(quantizer));
            m_alwaysQuantized.insert(tensor);
            // The dequantized tensor takes over the name, so that outputs, bodies and taps find it.
            m_write.dequantize(m_pairs[tensor], tensor, tensor);
            m_dequantized[tensor] = tensor;
        }
    }

    /// The name under which a consumer reads a tensor.
    std::string read(const std::string& tensor, bool quantized) {
        const auto quantizer =
            quantized || m_alwaysQuantized.contains(tensor) ? m_plan.quantizer(tensor) : std::nullopt;
        if (!quantizer) return tensor;
        if (const Tensor* constant = m_source.constant(tensor))
            return m_write.storeCodes(tensor, quantizer->encode(*constant, activationStorage(*quantizer)), *quantizer);
        const bool isFirstReader = m_read.insert(tensor).second;
        if (m_dequantized.contains(tensor) && (isFirstReader || !m_target.pairPerConsumer))
            return m_dequantized[tensor];
        // A kernel's result must feed one Q only, so there just the DQ is repeated.
        if (!m_alwaysQuantized.contains(tensor)) m_pairs[tensor] = m_write.quantize(tensor, tensor, *quantizer);
        return m_dequantized[tensor] = m_write.dequantize(m_pairs[tensor], tensor);
    }

    /// A float kernel behind a DQ gets its weights expanded at every run. Blocks have a kernel of their own.
    [[nodiscard]] bool expandsAtLoad(const Node& node, const NodePlan& planned) const {
        const bool isInteger = planned.weights->scheme.precision != Precision::Float8;
        const bool mustExpand = m_target.keepsFastKernels || needsTwoCasts(node);
        return isInteger && planned.weights->blockSize == 0 &&
               (planned.onlyStoresWeights() || (mustExpand && !m_plan.quantizer(node.input(0))));
    }

    /// OpenVINO folds two Casts as it compiles. With one, or a DQ, a float convolution goes wrong in a second stream.
    [[nodiscard]] bool needsTwoCasts(const Node& node) const {
        return m_target.runtime == kOpenVino && node.is({"Conv", "ConvTranspose"});
    }

    void quantizeParameters(const Node& source, const NodePlan& planned, Node& node) {
        const Quantizer& weights = *planned.weights;
        if (expandsAtLoad(source, planned)) {
            node.inputs[1] = m_write.storeExpandable(source.input(1), weightsOf(m_source, source, planned), weights,
                                                     needsTwoCasts(source));
            return;
        }
        node.inputs[1] = m_write.storeCodes(source.input(1), codesOf(source, planned), weights);
        const auto input = contains(planned.inputs, 0) ? m_plan.quantizer(source.input(0)) : std::nullopt;
        const bool hasIntegerSum = input && input->scheme.precision != Precision::Float8 && weights.blockSize == 0;
        if (source.input(2).empty() || planned.floatBias || !hasIntegerSum) return;
        // Kernels add the bias to the integer sum without looking at its scale, so it must be exactly this product.
        const Tensor& bias = m_source.constants.at(source.input(2));
        Quantizer grid{.axis = weights.axis ? std::optional(0) : std::nullopt};
        std::vector<int32_t> codes;
        for (size_t channel = 0; channel < bias.size(); ++channel) {
            const float scale = input->scales[0] * weights.scales[channel % weights.scales.size()];
            if (weights.axis || channel == 0) grid.scales.push_back(scale);
            codes.push_back(int32_t(
                std::clamp(std::nearbyint(double(bias.floats()[channel]) / scale), -2147483647.0, 2147483647.0)));
        }
        grid.zeroPoints.resize(grid.scales.size());
        node.inputs[2] = m_write.storeCodes(source.input(2), Tensor::list(std::move(codes)), grid);
    }

    Graph m_source;
    const Plan& m_plan;
    const Target& m_target;
    NameSource m_names;
    Graph m_result;
    CodeWriter m_write{m_result, m_names, m_target};
    NameSet m_emitted;
    NameSet m_alwaysQuantized;
    NameSet m_read;
    std::map<std::string, Names> m_pairs;
    std::map<std::string, Tensor> m_codes;
    std::map<std::string, std::string> m_dequantized;
};

}  // namespace

Graph lower(const Graph& graph, const Plan& plan, const Target& target) {
    return plan.packed.empty() ? Lowerer(graph, plan, target).run() : lowerPacked(graph, plan.packed);
}

}  // namespace equant
