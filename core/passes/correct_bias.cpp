#include "core/passes/correct_bias.h"

#include "core/graph/layer.h"
#include "core/passes/channel_means.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"
#include "core/runtime/work.h"

#include <cmath>
#include <utility>

namespace equant {
namespace {

/// Means settle long before this.
constexpr size_t kMostBiasSamples = 512;
/// A large model sees many positions in each sample, so it needs fewer. In multiply-accumulates.
constexpr double kBiasWork = 1.5e10;
constexpr double kMostBiasWork = 5e11;
constexpr size_t kUsualBiasSamples = 32;

struct Skip {
    const Node* sum;
    size_t slot;

    [[nodiscard]] const std::string& tensor() const { return sum->input(slot); }
};

/// Where a skip connection joins the layer's result. A residual branch pushes back against
/// an error on the skip connection. Matching the branch's own mean would undo that and let errors grow from block to
/// block, so it is the sum that is matched.
std::optional<Skip> skipJoining(const Graph& graph, const GraphIndex& index, const Node& layer) {
    std::string result = layer.output();
    const Node* sum = index.soleConsumer(result);
    if (sum != nullptr && sum->is("Add") && constantOperand(graph, *sum)) {
        result = sum->output();
        sum = index.soleConsumer(result);
    }
    if (sum == nullptr || !sum->is("Add") || constantOperand(graph, *sum)) return {};
    const size_t slot = sum->input(0) == result ? 1 : 0;
    const Node* source = index.producer(sum->input(slot));
    const bool isEarlier = source == nullptr || source < &layer;
    const auto rank = graph.rankOf(result);
    if (!isEarlier || !rank || graph.rankOf(sum->input(slot)) != rank) return {};
    return Skip{sum, slot};
}

/// A dynamic layer stays a float operator here, behind its input's rounding, so that it has a bias to correct.
Graph loweredWithBiases(const Graph& graph, const Plan& plan, const Target& target) {
    Plan fixed = plan;
    for (auto& [name, planned] : fixed.nodes) planned.isDynamic = false;
    Graph lowered = lower(graph, fixed, target);
    NameSource names(lowered);
    for (Node& node : std::exchange(lowered.nodes, {})) {
        if (const NodePlan* planned = plan.active(node.name); planned != nullptr && planned->isDynamic) {
            const auto fresh = [&](const char* part) { return names.fresh(node.name + part); };
            const Names codes{fresh("/codes"), fresh("/scale"), fresh("/zero_point")};
            lowered.nodes.push_back({fresh("/quantize"), "DynamicQuantizeLinear", {node.input(0)}, codes});
            node.inputs[0] = fresh("/rounded");
            lowered.nodes.push_back({fresh("/dequantize"), "DequantizeLinear", codes, {node.input(0)}});
        }
        lowered.nodes.push_back(std::move(node));
    }
    return lowered;
}

/// The quantized model, run layer by layer while its biases are corrected.
class NoisyModel {
public:
    NoisyModel(const Graph& graph, const Plan& plan, const Target& target, const Samples& samples,
               const Context& context)
        : m_graph(graph),
          m_plan(plan),
          m_lowered(loweredWithBiases(graph, plan, target)),
          m_names(m_lowered),
          m_isFused(executionFor(target) == Execution::Fused),
          m_cache(samples, context, executionFor(target)),
          m_context(context.quiet()) {}

    /// Of the layer's result with its first bias, and of the skip connection, if it has one.
    std::pair<ChannelMeans, ChannelMeans> meansAt(const Node& node, const std::optional<Skip>& skip) {
        const Held input = heldFor(m_lowered.node(node.name).input(0));
        const Held joined = skip ? heldFor(m_lowered.node(skip->sum->name).input(skip->slot)) : input;
        m_cache.advance(m_lowered, {input.name, joined.name});

        const Layer layer = Layer::of(m_graph, node).value();
        const NodePlan& planned = m_plan.nodes.at(node.name);
        Graph alone = m_graph.extract(node.outputs, {{node.input(0), DataType::Float}});
        if (planned.weights) alone.constants[layer.weight] = planned.weights->fake(weightsOf(m_graph, node, planned));
        const Session session(alone, Execution::Literal);
        const auto throughLayer = [&](const Tensor& mean) {
            return session.run({{node.input(0), input.toValues(mean)}}, m_context.stop).at(node.output());
        };
        const auto asItIs = [&](const Tensor& mean) { return joined.toValues(mean); };
        return {
            channelMeansThrough(throughLayer, layer.channelAxis, m_cache, input.name, m_context),
            skip ? channelMeansThrough(asItIs, layer.channelAxis, m_cache, joined.name, m_context) : ChannelMeans()};
    }

    /// Takes over the layer's bias shift from the plan, without lowering the rest again.
    void updateBias(const Node& node) {
        const NodePlan& planned = m_plan.nodes.at(node.name);
        // A Gemm with weights in blocks has become a MatMul too.
        if (m_lowered.node(node.name).is("MatMul")) return shiftBias(m_lowered, node.name, planned.biasShift, m_names);
        std::vector<float> bias = Layer::of(m_graph, node).value().biasValues(m_graph);
        std::ranges::transform(bias, planned.biasShift, bias.begin(), std::plus());
        // ONNX Runtime makes a float bias int32 as it fuses the layer, and a dead filter's must not overflow there.
        const auto input = m_plan.quantizer(node.input(0));
        for (size_t c = 0; c < bias.size() && input && planned.weights && m_isFused; ++c) {
            const float room =
                kLargestCode * input->scales[0] * planned.weights->scales[c % planned.weights->scales.size()];
            bias[c] = std::clamp(bias[c], -room, room);
        }
        Node& twin = m_lowered.node(node.name);
        twin.inputs.resize(3);
        twin.inputs[2] = m_names.fresh(node.name + "/corrected_bias");
        m_lowered.constants[twin.inputs[2]] = Tensor::list(std::move(bias));
    }

private:
    static constexpr float kLargestCode = 0x1.8p30F;

    struct Held {
        std::string name;
        float scale = 1;
        float zero = 0;

        [[nodiscard]] Tensor toValues(const Tensor& codes) const {
            std::vector<float> values = codes.toFloats();
            for (float& value : values) value = (value - zero) * scale;
            return {codes.shape(), std::move(values)};
        }
    };

    /// Holding a tensor's codes takes a quarter of the memory, and lets the layer that reads them run as one kernel.
    [[nodiscard]] Held heldFor(const std::string& tensor) const {
        const auto source = std::ranges::find_if(
            m_lowered.nodes, [&](const Node& node) { return node.is("DequantizeLinear") && node.output() == tensor; });
        const Tensor* zero = source != m_lowered.nodes.end() ? m_lowered.constant(source->input(2)) : nullptr;
        if (!m_isFused || m_cache.holds(tensor) || zero == nullptr || zero->type() != DataType::UInt8 ||
            zero->size() != 1)
            return {tensor};
        return {source->input(0), m_lowered.scalar(source->input(1)).value(), zero->toFloats()[0]};
    }

    const Graph& m_graph;
    const Plan& m_plan;
    Graph m_lowered;
    NameSource m_names;
    bool m_isFused;
    ActivationCache m_cache;
    Context m_context;
};

/// The mean of both halves' errors, shrunk as far as they disagree. Otherwise one odd sample could set a layer's
/// shifts.
std::vector<float> trustedShifts(const ChannelMeans& errors) {
    std::vector<float> shifts;
    double shared = 0;
    double all = 0;
    for (size_t c = 0; c < errors[0].size(); ++c) {
        const double mean = (errors[0][c] + errors[1][c]) / 2;
        shifts.push_back(float(mean));
        shared += errors[0][c] * errors[1][c];
        all += mean * mean;
    }
    for (float& shift : shifts) shift *= shared > 0 ? float(shared / all) : 0;
    return shifts;
}

/// A single batch stands for both halves.
void addShortfall(ChannelMeans& errors, const ChannelMeans& got, const ChannelMeans& wanted) {
    for (size_t half = 0; half < errors.size(); ++half) {
        const size_t from = got[1].empty() ? 0 : half;
        std::vector<double>& sums = errors.at(half);
        if (got.at(from).size() != sums.size() || wanted.at(from).size() != sums.size()) continue;
        for (size_t c = 0; c < sums.size(); ++c) {
            if (const double error = wanted.at(from)[c] - got.at(from)[c]; std::isfinite(error)) sums[c] += error;
        }
    }
}

Samples samplesForMeans(const Graph& graph, const Samples& samples, const Context& context) {
    const Batch first = samples.batch(0);
    const double ofSample = workOf(graph, first.feed, context.stop) / double(first.samples.size());
    // Means differ from sample to sample, so only a very costly model gets fewer than the usual number.
    const size_t usual = samplesToFit(graph, ofSample, kMostBiasWork, kUsualBiasSamples);
    return samples.first(std::max(usual, samplesToFit(graph, ofSample, kBiasWork, kMostBiasSamples)));
}

}  // namespace

PassReport correctBias(const Graph& graph, Plan& plan, const Target& target, const Samples& samples,
                       const Context& context, const NameSet* only) {
    std::vector<const Node*> layers;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || planned->role != Role::Weighted || !Layer::of(graph, node)) continue;
        if (graph.constant(node.input(0)) != nullptr || (only != nullptr && !only->contains(node.name))) continue;
        plan.nodes.at(node.name).biasShift.clear();
        layers.push_back(&node);
    }
    if (layers.empty()) return {};
    const GraphIndex index(graph);
    std::map<std::string, int> axes;
    for (const Node* node : layers) {
        const int axis = axes[node->output()] = Layer::of(graph, *node).value().channelAxis;
        if (const auto skip = skipJoining(graph, index, *node)) axes.emplace(skip->tensor(), axis);
    }
    const Samples used = samplesForMeans(graph, samples, context);
    const auto exact = measureChannelMeans(graph, axes, used, context.part(0, 0.3));
    NoisyModel noisy(graph, plan, target, used, context);
    PassReport report;
    for (size_t i = 0; i < layers.size(); ++i) {
        const Node& node = *layers[i];
        context.part(0.3, 1).nth(i, layers.size()).at(node.name).check();
        auto skip = skipJoining(graph, index, node);
        if (skip && axes.at(skip->tensor()) != axes.at(node.output())) skip.reset();
        const auto [own, joined] = noisy.meansAt(node, skip);
        ChannelMeans errors;
        errors.fill(std::vector<double>(Layer::of(graph, node).value().outputs()));
        addShortfall(errors, own, exact.at(node.output()));
        if (skip) addShortfall(errors, joined, exact.at(skip->tensor()));
        plan.nodes.at(node.name).biasShift = trustedShifts(errors);
        noisy.updateBias(node);
        report.changedNodes.insert(node.name);
    }
    protectBiases(graph, plan);
    return report;
}

}  // namespace equant
