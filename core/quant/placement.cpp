#include "core/quant/placement.h"

#include "core/base/text.h"
#include "core/graph/dependence.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/quant/activations.h"
#include "core/quant/dynamic_forms.h"
#include "core/quant/node_forms.h"
#include "core/quant/spared_layers.h"
#include "core/quant/stored_weights.h"
#include "core/quant/weights.h"

#include <cmath>
#include <ranges>

namespace equant {
namespace {

constexpr Message kNoRule{"float-no-rule", "It stays in float: the target '%1' has no integer %2."};
constexpr Message kComputedWeight{"float-computed-weight",
                                  "It stays in float: its weight or bias is not a float32 constant.",
                                  "Export the model with constant folding."};
constexpr Message kUnusableTensor{"float-unusable-tensor",
                                  "It stays in float, because one scale cannot serve the tensor '%1'."};
constexpr Message kNoRange{"no-range",
                           "No fixed range suits its input '%1', which grows with a length or a position, or which no "
                           "sample has reached. So it takes its range at run time, or computes in float."};
constexpr Message kChannelsRefused{"per-channel-refused",
                                   "The target '%1' allows only one weight scale for each tensor.",
                                   "Leave the choice of weight scales to the target."};

bool isWinogradShape(const Graph& graph, const Node& node) {
    const auto allOnes = [&](const char* key) { return elementCount(node.attribute<Shape>(key)) == 1; };
    const Shape& shape = graph.constants.at(node.input(1)).shape();
    return shape.size() == 4 && shape[2] == 3 && shape[3] == 3 && node.integer("group", 1) == 1 && allOnes("strides") &&
           allOnes("dilations");
}

/// Whether the node's output holds only values of its input, zeros, or averages of them.
bool keepsInputRange(const Graph& graph, const Node& node) {
    if (node.is("Pad")) return node.input(2).empty() || graph.scalar(node.input(2)) == 0.F;
    if (node.is("Resize")) {
        return node.attribute<std::string>("mode") != "cubic" &&
               node.attribute<std::string>("coordinate_transformation_mode") != "tf_crop_and_resize";
    }
    return !node.is("MaxPool") || node.outputs.size() == 1;
}

/// Only what a layer multiplies gains from 4 bits. A sum's operands, for one, would only lose.
void widenWhatNoLayerReads(const Graph& graph, const Target& target, Plan& plan) {
    NameSet multiplied;
    for (const Node& node : graph.nodes) {
        if (!isWeightedOp(node) || plan.node(node.name) == nullptr) continue;
        for (const size_t slot : plan.node(node.name)->inputs) multiplied.insert(plan.groupIds.at(node.input(slot)));
    }
    for (auto& [id, group] : plan.groups) {
        if (!multiplied.contains(id)) group.scheme = target.activationScheme(Precision::Int8);
    }
}

void widenEnds(const Graph& graph, const Target& target, PlacementOptions options, Plan& plan) {
    if (options.weights == Precision::Int4) options.weights = Precision::Int8;
    NameSet ends = firstLayersOf(graph);
    ends.merge(lastLayersOf(graph));
    for (const std::string& name : ends) {
        if (!plan.nodes.contains(name)) continue;
        const Node& node = graph.node(name);
        NodePlan& planned = plan.nodes.at(name);
        planned.weights = weightQuantizerFor(graph, node, target, options);
        for (const size_t slot : planned.inputs) {
            Scheme& scheme = plan.group(node.input(slot))->scheme;
            if (scheme.precision == Precision::Int4) scheme = target.activationScheme(Precision::Int8);
        }
    }
}

class Placer {
public:
    Placer(const Graph& graph, const Target& target, const PlacementOptions& options)
        : m_graph(graph),
          m_index(graph),
          m_target(target),
          m_options(options),
          m_scheme(target.activationScheme(options.activations)),
          m_spelledOut(spelledOutNodes(graph)),
          m_spared(sparedNodes(graph)),
          m_fixed(fixedTensors(graph)),
          m_exact(exactTensors(graph)),
          m_rangeless(growingTensors(graph)),
          m_twins(graph) {
        m_rangeless.insert(options.unseenTensors.begin(), options.unseenTensors.end());
    }

    Plan run() {
        for (const Node& node : m_graph.nodes) consider(node);
        // Dropping one integer operator can strand its neighbours, so this repeats until all that are left hold up.
        for (size_t before = 0; before != m_candidates.size();) {
            before = m_candidates.size();
            findWanted();
            keepReachable();
        }
        for (const Candidate& candidate : m_candidates) commit(candidate);
        if (m_target.quantizesTables && m_options.weights != Precision::Float) planStorage(m_graph, m_spared, m_plan);
        return std::move(m_plan);
    }

private:
    struct Candidate {
        const Node* node;
        const OperatorRule* rule;
        NodePlan plan;
        Names results;  ///< its outputs, behind the activations that it could fuse
    };

    [[nodiscard]] bool everywhere() const { return m_target.coverage == Coverage::Everywhere; }

    [[nodiscard]] bool isUsable(const std::string& tensor) const {
        const Tensor* constant = m_graph.constant(tensor);
        if (constant == nullptr) return !m_options.floatTensors.contains(tensor) && !m_rangeless.contains(tensor);
        return constant->type() == DataType::Float && std::isfinite(Range::of(constant->floats()).magnitude());
    }

    /// The runtime computes such a node, or its weights, as it loads the model, from the one copy that is stored.
    [[nodiscard]] bool readsStoredWeights(const Node& node) const {
        if (m_fixed.contains(node.output())) return true;
        if (!m_target.quantizesTables || !isWeightedOp(node)) return false;
        const auto isStored = [&](const std::string& name) {
            const Tensor* value = m_graph.constant(name);
            const Twins::Readers* readers = value != nullptr ? m_twins.readersOf(*value) : nullptr;
            return readers != nullptr ? readers->count + readers->lookups > 1
                                      : value == nullptr && m_fixed.contains(name);
        };
        if (!Layer::of(m_graph, node)) return isStored(node.input(0)) || isStored(node.input(1));
        if (!m_twins.isTied(m_graph, node)) return false;
        // Scales that run along another axis would take codes of their own.
        const Node* first = m_twins.readersOf(m_graph.constants.at(node.input(1)))->firstLayer;
        return Layer::of(m_graph, *first)->scaleAxis() != Layer::of(m_graph, node)->scaleAxis();
    }

    void consider(const Node& node) {
        if (!node.domain.empty() || m_fusedAway.contains(node.name)) return;
        if (const auto spared = m_spared.find(node.name); spared != m_spared.end()) {
            if (isWeightedOp(node) && spared->second != nullptr)
                m_plan.leftInFloat.push_back(note(*spared->second).at(node.name));
            return;
        }
        if (readsStoredWeights(node)) return;
        const OperatorRule* rule = m_target.rule(node.op);
        if (rule == nullptr) {
            if (isWeightedOp(node)) m_plan.leftInFloat.push_back(note(kNoRule, m_target.name, node.op).at(node.name));
            return;
        }
        Candidate candidate{
            &node, rule, {.role = rule->role, .floatBias = rule->floatBias, .biasBits = rule->biasBits}, node.outputs};
        if (!(rule->role == Role::Weighted && isWeightedOp(node) ? prepareLayer(candidate)
                                                                 : prepareOperator(candidate)))
            return;
        while (const Node* next = m_index.soleConsumer(candidate.results[0])) {
            const bool isClamp = next->is({"Relu", "Clip", "Min"});
            if (!contains(rule->fuses, next->op) || next->input(0) != candidate.results[0] ||
                m_spelledOut.contains(next->name))
                break;
            if (isClamp && !passRange(m_graph, *next)) break;
            candidate.plan.fused.push_back(next->name);
            candidate.results[0] = next->output();
            if (rule->role == Role::Weighted) m_fusedAway.insert(next->name);
        }
        m_candidates.push_back(std::move(candidate));
    }

    bool prepareLayer(Candidate& candidate) {
        const Node& node = *candidate.node;
        const auto decline = [&](const Diagnostic& reason) {
            m_plan.leftInFloat.push_back(reason.at(node.name));
            return false;
        };
        if (Layer::of(m_graph, node)) {
            if (!isUsable(node.input(1))) return decline(note(kUnusableTensor, node.input(1)));
            candidate.plan.weights = weightQuantizerFor(m_graph, node, m_target, m_options);
            candidate.plan.inputs = {0};
            candidate.plan.isDynamic = m_options.isDynamic && canBeDynamic(node, candidate.plan.weights);
            if (m_rangeless.contains(node.input(0)) &&
                (m_target.runsInOnnxRuntime || m_scheme.precision == Precision::Float)) {
                if (m_scheme.precision == Precision::Float) return true;
                m_plan.notes.push_back(note(kNoRange, node.input(0)).at(node.name));
                candidate.plan.inputs.clear();
                candidate.plan.isDynamic = canBeDynamic(node, candidate.plan.weights);
                return true;
            }
        } else {
            const DataType type = m_graph.info(node.input(0)).type;
            const bool takesTwoTensors =
                node.is({"MatMul", "Gemm"}) && node.input(2).empty() && !candidate.rule->constantWeightOnly;
            if (!takesTwoTensors || (type != DataType::Float && type != DataType::Undefined))
                return decline(note(kComputedWeight));
            candidate.plan.inputs = {0, 1};
        }
        for (const size_t slot : candidate.plan.inputs) {
            if (!isUsable(node.input(slot)))
                return decline(
                    note(m_rangeless.contains(node.input(slot)) ? kNoRange : kUnusableTensor, node.input(slot)));
        }
        return true;
    }

    bool prepareOperator(Candidate& candidate) const {
        const Node& node = *candidate.node;
        if (m_graph.info(node.output()).type != DataType::Float || m_scheme.precision == Precision::Float) return false;
        if (m_spelledOut.contains(node.name)) return false;
        // ONNX Runtime fuses an AveragePool with this attribute, and then fails to run it.
        if (node.is("AveragePool") && node.attributes.contains("dilations")) return false;
        const bool isPassive = candidate.rule->role == Role::Passive;
        if (isPassive && (!keepsInputRange(m_graph, node) || m_graph.constant(node.input(0)) != nullptr)) return false;
        const bool hasManyOperands = node.is({"Add", "Sub", "Mul", "Div", "Concat", "Sum", "Max", "Min"}) && !isPassive;
        for (size_t slot = 0; slot < (hasManyOperands ? node.inputs.size() : 1); ++slot) {
            const Node* producer = m_index.producer(node.input(slot));
            const bool joinsLayer = candidate.rule->skipBranchOnly && producer != nullptr && isWeightedOp(*producer) &&
                                    m_index.soleConsumer(node.input(slot)) != nullptr &&
                                    candidate.plan.inputs.size() == slot;
            if (!joinsLayer) candidate.plan.inputs.push_back(slot);
        }
        if (candidate.rule->skipBranchOnly &&
            (candidate.plan.inputs.size() == node.inputs.size() || constantOperand(m_graph, node)))
            return false;
        const auto usable = [&](const std::string& tensor) { return isUsable(tensor) && !m_exact.contains(tensor); };
        return std::ranges::all_of(candidate.plan.inputs, [&](size_t slot) { return usable(node.input(slot)); }) &&
               std::ranges::all_of(node.outputs, usable);
    }

    /// Walks backwards: a tensor is wanted in quantized form if that leads to a weighted layer.
    void findWanted() {
        m_wanted.clear();
        std::vector<Candidate> kept;
        for (Candidate& candidate : m_candidates | std::views::reverse) {
            const auto isWanted = [&](const std::string& tensor) { return m_wanted.contains(tensor); };
            const bool standsAlone =
                everywhere() || candidate.plan.role == Role::Weighted || candidate.rule->skipBranchOnly;
            if (!standsAlone && std::ranges::none_of(candidate.results, isWanted)) continue;
            for (const size_t slot : candidate.plan.inputs) m_wanted.insert(candidate.node->input(slot));
            kept.push_back(std::move(candidate));
        }
        std::ranges::reverse(kept);
        m_candidates = std::move(kept);

        m_leadsToLayer.clear();
        for (const Node& node : m_graph.nodes | std::views::reverse) {
            const auto leads = [&](const std::string& tensor) { return m_leadsToLayer.contains(tensor); };
            if (node.is({"Shape", "Size"}) ||
                (!isWeightedOp(node) && node.bodies().empty() && std::ranges::none_of(node.outputs, leads)))
                continue;
            for (std::string& tensor : node.reads()) m_leadsToLayer.insert(std::move(tensor));
        }
    }

    [[nodiscard]] bool writesQuantized(const Candidate& candidate) const {
        const std::string& result = candidate.results[0];
        if (candidate.rule->output == OutputRule::Never || !isUsable(result) || candidate.plan.inputs.empty() ||
            m_scheme.precision == Precision::Float)
            return false;
        if (everywhere() || candidate.plan.role != Role::Weighted) return true;
        // The last layers keep their float results: that is where one coarse scale costs most, and fusing gains least.
        if (candidate.rule->output == OutputRule::Required)
            return m_leadsToLayer.contains(result) && !m_graph.isOutput(result);
        const auto& readers = m_index.consumers(result);
        const auto addsConstant = [&](const Node* reader) {
            return reader->is({"Add", "Mul"}) && constantOperand(m_graph, *reader);
        };
        return m_wanted.contains(result) && !m_graph.isOutput(result) && std::ranges::none_of(readers, addsConstant);
    }

    /// Walks forwards: an integer operator pays only where its operands are quantized anyway.
    void keepReachable() {
        std::unordered_set<std::string> available;
        NameSet swallowed;
        for (const Candidate& candidate : m_candidates) {
            if (candidate.plan.role != Role::Weighted) continue;
            for (const size_t slot : candidate.plan.inputs) available.insert(candidate.node->input(slot));
        }
        const auto comesFree = [&](const std::string& tensor) {
            const Node* producer = m_index.producer(tensor);
            return m_graph.constant(tensor) != nullptr ||
                   (producer != nullptr && producer->is({"Sigmoid", "HardSigmoid"}));
        };
        std::vector<Candidate> kept;
        for (Candidate& candidate : m_candidates) {
            const Node& node = *candidate.node;
            const auto& slots = candidate.plan.inputs;
            const auto isAvailable = [&](size_t slot) { return available.contains(node.input(slot)); };
            const bool pays = std::ranges::any_of(slots, isAvailable) && std::ranges::all_of(slots, [&](size_t slot) {
                                  return isAvailable(slot) || comesFree(node.input(slot));
                              });
            // A constant for each channel would lose its small values under one scale.
            const bool scalesChannels = node.is("Mul") && constantOperand(m_graph, node);
            const bool isNeeded = candidate.plan.role == Role::Weighted || candidate.rule->skipBranchOnly ||
                                  (everywhere() && candidate.plan.role == Role::Integer);
            const bool exposesOutput = !everywhere() && m_graph.isOutput(candidate.results[0]);
            if (swallowed.contains(node.name) || (!isNeeded && (!pays || scalesChannels || exposesOutput))) continue;
            candidate.plan.outputs = writesQuantized(candidate) ? candidate.results : Names();
            available.insert(candidate.plan.outputs.begin(), candidate.plan.outputs.end());
            swallowed.insert(candidate.plan.fused.begin(), candidate.plan.fused.end());
            kept.push_back(std::move(candidate));
        }
        m_candidates = std::move(kept);
    }

    void commit(const Candidate& candidate) {
        const Node& node = *candidate.node;
        const NodePlan& planned = m_plan.nodes[node.name] = candidate.plan;
        for (const size_t slot : planned.inputs) m_plan.addGroup(node.input(slot), m_scheme);
        if (candidate.rule->symmetricSecondInput && contains(planned.inputs, 1))
            m_plan.group(node.input(1))->scheme.symmetric = true;
        for (const std::string& tensor : planned.outputs) {
            ScaleGroup& group = m_plan.addGroup(tensor, m_scheme);
            if (candidate.rule->outputRange) {
                group.range = *candidate.rule->outputRange;
                group.chooser = Chooser::Target;
            }
            if (planned.role == Role::Passive) group.sources.clear();
            for (const size_t slot : planned.inputs) {
                // Writing straight into a Concat's scale spares its input a second rounding.
                const bool feedsOnlyThis = node.is("Concat") && onlyFeeds(node.input(slot), node);
                if (planned.role == Role::Passive || candidate.rule->sharesScale || feedsOnlyThis)
                    join(node.input(slot), tensor);
            }
        }
    }

    [[nodiscard]] bool onlyFeeds(const std::string& tensor, const Node& node) const {
        return m_index.soleConsumer(tensor) == &node && m_plan.group(tensor)->members.size() == 1 &&
               m_plan.group(tensor)->chooser != Chooser::Target;
    }

    void join(const std::string& first, const std::string& second) {
        const std::string keptId = m_plan.groupIds.at(first);
        const std::string goneId = m_plan.groupIds.at(second);
        if (keptId == goneId) return;
        const ScaleGroup gone = std::move(m_plan.groups.extract(goneId).mapped());
        ScaleGroup& kept = m_plan.groups.at(keptId);
        for (const std::string& tensor : gone.members) m_plan.groupIds[tensor] = keptId;
        kept.members.insert(kept.members.end(), gone.members.begin(), gone.members.end());
        kept.sources.insert(kept.sources.end(), gone.sources.begin(), gone.sources.end());
        kept.scheme.symmetric |= gone.scheme.symmetric;
        if (!gone.sources.empty()) kept.chooser = Chooser::Calibrator;
    }

    const Graph& m_graph;
    GraphIndex m_index;
    const Target& m_target;
    const PlacementOptions& m_options;
    Scheme m_scheme;
    NameSet m_spelledOut;
    std::map<std::string, const Message*> m_spared;
    NameSet m_fixed;
    NameSet m_exact;
    NameSet m_rangeless;
    Twins m_twins;
    NameSet m_fusedAway;
    std::vector<Candidate> m_candidates;
    std::unordered_set<std::string> m_wanted;
    std::unordered_set<std::string> m_leadsToLayer;
    Plan m_plan;
};

}  // namespace

Plan placeQuantizers(const Graph& graph, const Target& target, const PlacementOptions& options) {
    if (options.granularity == Granularity::Channel && target.granularity == Granularity::Tensor) {
        throw Error(failure(kChannelsRefused, target.name));
    }
    Plan plan = Placer(graph, target, options).run();
    if (options.activations == Precision::Int4) widenWhatNoLayerReads(graph, target, plan);
    if (options.wideEnds) widenEnds(graph, target, options, plan);
    for (const Node& node : graph.nodes) {
        if (options.isDynamic && plan.storing.contains(node.name) && hasDynamicForm(graph, node))
            plan.dynamic.push_back(node.name);
    }
    widenNodes(graph, plan, target, options, options.widenings);
    return plan;
}

bool canBeDynamic(const Node& node, const std::optional<Quantizer>& weights) {
    return node.is({"MatMul", "Gemm"}) && weights && weights->scheme.precision == Precision::Int8 &&
           weights->blockSize == 0;
}

std::optional<int> pairAxisFor(const Graph& graph, const Node& node, const Target& target) {
    const std::optional<Layer> layer = Layer::of(graph, node);
    if (!layer || !target.weights.boundedPairs || !target.weights.isSigned || !target.weights.symmetric) return {};
    // A depthwise kernel multiplies in 16 bits, and a transposed convolution has no integer kernel.
    const bool isDepthwise = node.is("Conv") && layer->columns == 1 && layer->rows == layer->groups;
    if (isDepthwise || node.is("ConvTranspose")) return {};
    return layer->rowsAreOutputs ? 1 : 0;
}

std::optional<Quantizer> weightQuantizerFor(const Graph& graph, const Node& node, const Target& target,
                                            const PlacementOptions& options) {
    const std::optional<Layer> layer = Layer::of(graph, node);
    if (!layer || options.weights == Precision::Float) return {};
    const OperatorRule rule = target.rule(node.op) != nullptr ? *target.rule(node.op) : OperatorRule();
    const Granularity granularity = options.granularity == Granularity::Tensor
                                        ? Granularity::Tensor
                                        : rule.granularity.value_or(target.granularity);
    Quantizer like{target.weightScheme(options.weights)};
    if (rule.winogradBits > 0 && isWinogradShape(graph, node)) like.scheme.usedBits = rule.winogradBits;
    if (granularity != Granularity::Tensor) like.axis = layer->scaleAxis();
    if (options.weights == Precision::Int4 && options.activations == Precision::Float && node.is({"MatMul", "Gemm"}) &&
        !layer->rowsAreOutputs && like.axis) {
        like.axis = 0;
        like.blockSize = options.blockSize;
        like.scheme.isSigned &= !target.weights.unsignedBlocks;
        like.scheme.symmetric = like.scheme.isSigned;
    }
    if (options.weights == Precision::Int8 &&
        (options.activations != Precision::Float || (options.isDynamic && canBeDynamic(node, like))))
        like.pairAxis = pairAxisFor(graph, node, target);
    // With an odd number of inputs, only ONNX Runtime is known to pair across taps. Seven bits keep any pairs' bound.
    if (like.pairAxis && !target.runsInOnnxRuntime && layer->kernel > 1 && layer->columns % 2 == 1)
        like.scheme.usedBits = 7;
    Quantizer fitted = fitWeights(graph.constants.at(layer->weight), like);
    if (granularity == Granularity::Group && layer->rowsAreOutputs && layer->groups > 1) {
        const size_t width = layer->rows / layer->groups;
        for (size_t first = 0; first < layer->rows; first += width) {
            const auto scales = std::span(fitted.scales).subspan(first, width);
            std::ranges::fill(scales, std::ranges::max(scales));
        }
    }
    return fitted;
}

}  // namespace equant
