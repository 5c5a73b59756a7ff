#include "core/export/verification.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/platform/cpu.h"
#include "core/runtime/onnx_runtime.h"

namespace equant {
namespace {

constexpr Message kTimedOn{"timed-on", "Timed on %1; threads: %2; input: %3."};
constexpr Message kFusionMismatch{
    "fusion-mismatch", "ONNX Runtime's fused kernels and a literal run of the model disagree, first here (%1 dB).",
    "The figures are those of the fused kernels. Other runtimes may differ; keeping this node in float avoids that."};

/// The first run of a model is slow, and one more may be disturbed.
constexpr size_t kFewestTimedRuns = 4;

/// Kernels may round a few values to the neighbouring code. A wrong kernel is off by far more.
constexpr double kAgreementDb = 25;
/// Outputs that agree this well leave no room for a wrong kernel, so none is looked for.
constexpr double kSameOutputDb = 40;

/// The DequantizeLinear results that mark the ends of kernels, each with the node that starts the kernel.
std::vector<std::pair<std::string, const Node*>> kernelEnds(const Graph& graph, const GraphIndex& index) {
    std::vector<std::pair<std::string, const Node*>> ends;
    for (const Node& node : graph.nodes) {
        const Node* source = node.is("DequantizeLinear") ? index.producer(node.input(0)) : nullptr;
        while (source != nullptr && source->is({"QuantizeLinear", "Clip", "Relu"}))
            source = index.producer(source->input(0));
        const Node* before = source != nullptr ? index.producer(source->input(0)) : nullptr;
        if (before != nullptr && before->is("DequantizeLinear")) ends.emplace_back(node.output(), source);
    }
    return ends;
}

/// The nodes between a kernel's end and the codes that it starts from. Graph::extract would walk the whole graph.
Graph kernelBefore(const Graph& graph, const GraphIndex& index, const std::string& end, const Feed& known) {
    Graph piece = graph.emptyCopy();
    std::set<const Node*> nodes;
    NameSet seen;
    for (Names pending{end}; !pending.empty();) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        if (!seen.insert(name).second) continue;
        const Node* producer = index.producer(name);
        const bool isGiven =
            known.contains(name) && !isFloating(known.at(name).type()) && name != index.producer(end)->input(0);
        if (const Tensor* constant = graph.constant(name)) {
            piece.constants[name] = *constant;
        } else if (isGiven || producer == nullptr) {
            piece.inputs.push_back(isGiven ? ValueInfo{name, known.at(name).type()} : graph.info(name));
        } else if (nodes.insert(producer).second) {
            std::ranges::copy(producer->reads(), std::back_inserter(pending));
        }
    }
    for (const Node* node : nodes) piece.nodes.push_back(*node);
    return piece.extract({end}, piece.inputs);
}

}  // namespace

std::vector<Feed> stepsToTime(const Samples& samples, const Session& floatModel, const Context& context) {
    if (samples.rollout() == nullptr) return {samples.batch(0).feed};
    const Samples steps = samples.first(1).steps(floatModel, context.quiet(), 2);
    const Feed last = steps.load(steps.size() - 1);
    return samples.rollout()->takesTokens() && steps.size() > 1 ? std::vector{steps.load(0), last} : std::vector{last};
}

Latency measureLatency(const std::vector<Session>& models, const Graph& graph, const std::vector<Feed>& steps,
                       const TimingOptions& timing, double seconds, const Context& context) {
    double variance = 0;
    const auto timesOn = [&](const Feed& feed) {
        const std::vector<Timing> timings = timeInTurn(models, feed, kFewestTimedRuns, seconds, context);
        const Timing ofFloat = std::ranges::min(std::span(timings).first(timings.size() - 1), {}, &Timing::ms);
        const double share = timings.back().ms() / ofFloat.ms();
        std::vector<double> apart;
        for (size_t round = 0; round < ofFloat.roundsMs.size(); ++round)
            apart.push_back(std::abs(timings.back().roundsMs[round] / ofFloat.roundsMs[round] - share));
        std::ranges::sort(apart);
        // The median distance is two thirds of a deviation, and a few disturbed rounds do not move it.
        variance += std::pow(1.5 * apart[apart.size() / 2], 2) / double(apart.size());
        return std::pair(ofFloat.ms(), timings.back().ms());
    };
    const Feed first = timingFeed(graph, steps.at(0), timing);
    Latency latency{.cpu = cpuName(), .threads = timing.threads, .shapes = shapesOf(graph, first)};
    std::tie(latency.floatMs, latency.quantizedMs) = timesOn(first);
    if (steps.size() > 1) std::tie(latency.floatTokenMs, latency.quantizedTokenMs) = timesOn(steps[1]);
    latency.noise = std::sqrt(variance) / double(steps.size());
    return latency;
}

Diagnostic Latency::conditions() const { return note(kTimedOn, cpu, threads, shapes); }

KernelCount countKernels(const Path& file) {
    KernelCount count;
    for (const Node& node : fusedNodes(file)) {
        if (isOneOf(node.op, {"QLinearConv", "QLinearMatMul", "QGemm", "MatMulIntegerToFloat", "MatMulInteger",
                              "DynamicQuantizeMatMul", "MatMulNBits"})) {
            ++count.integer;
        } else if (isOneOf(node.op,
                           {"Conv", "FusedConv", "ConvTranspose", "Gemm", "FusedGemm", "MatMul", "FusedMatMul"})) {
            count.inFloat.push_back(node.name.substr(
                0, std::min(node.name.find("/MatMulAddFusion"), node.name.find("/MatMulScaleFusion"))));
        }
    }
    return count;
}

std::optional<Diagnostic> compareWithLiteralRun(const Graph& quantized, const Session& fused, const Feed& feed,
                                                const Context& context) {
    const auto agreementDb = [](const Tensor& expected, const Tensor& got) {
        Deviation deviation;
        deviation.add(expected, got);
        return deviation.rankingDb();
    };
    const GraphIndex index(quantized);
    const auto ends = kernelEnds(quantized, index);
    Names tapped = quantized.outputNames();
    for (const auto& [end, start] : ends) {
        tapped.push_back(end);
        for (const std::string& input : start->inputs) {
            const Node* source = index.producer(input);
            if (source != nullptr && index.producer(source->input(0)) != nullptr)
                tapped.push_back(source->is("DequantizeLinear") ? source->input(0) : input);
        }
    }
    Feed literal = Session(quantized.extract(tapped), Execution::Literal).run(feed, context.stop);

    const Feed outputs = fused.run(feed, context.stop);
    if (std::ranges::all_of(outputs, [&](const auto& output) {
            return agreementDb(literal.at(output.first), output.second) > kSameOutputDb;
        }))
        return {};

    // Rounding differences add up along a deep model, so each kernel is checked on the literal run's own codes.

    literal.insert(feed.begin(), feed.end());
    std::vector<double> agreement(ends.size(), kAgreementDb);
    context.quiet().forEach(ends.size(), [&](size_t i, size_t) {
        const auto& [end, start] = ends[i];
        if (!isWeightedOp(*start) &&
            !start->is({"Add", "Mul", "Concat", "AveragePool", "GlobalAveragePool", "Sigmoid", "LeakyRelu"}))
            return;
        const Session kernel(kernelBefore(quantized, index, end, literal), Execution::Fused, context.backend);
        agreement[i] = agreementDb(literal.at(end), kernel.run(literal, context.stop).at(end));
    });
    const auto first = std::ranges::find_if(agreement, [](double db) { return db < kAgreementDb; });
    if (first == agreement.end()) return {};
    return warning(kFusionMismatch, formatDecimal(*first)).at(ends[first - agreement.begin()].second->name);
}

}  // namespace equant
