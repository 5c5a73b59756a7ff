#include "core/analysis/layer_errors.h"

#include "core/analysis/accuracy.h"
#include "core/graph/layer.h"
#include "core/quant/activations.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/runtime/tapped_session.h"

namespace equant {
namespace {

struct Probe {
    LayerError error;
    Graph alone;  ///< the node and what it fuses, in float, cut off at its inputs
    std::optional<Session> session;
    Range useful;  ///< clipping beyond it is no error, since what reads the tensor saturates there
};

std::vector<Probe> probesFor(const Graph& graph, const Plan& plan) {
    const GraphIndex index(graph);
    std::vector<Probe> probes;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.node(node.name);
        if (!isWeightedOp(node) && (planned == nullptr || planned->role == Role::Passive)) continue;
        Probe probe{{node.name, node.op}, graph.emptyCopy()};
        Graph& part = probe.alone;
        part.nodes = {node};
        for (const std::string& name : planned != nullptr ? planned->fused : Names())
            part.nodes.push_back(index.node(name));
        for (const Node& member : part.nodes) {
            for (const std::string& name : member.reads()) {
                if (const Tensor* constant = graph.constant(name)) {
                    part.constants[name] = *constant;
                } else if (&member == part.nodes.data() && !part.isInput(name)) {
                    part.inputs.push_back({name, DataType::Float});
                }
            }
        }
        probe.error.tensor = part.nodes.back().output();
        part.outputs = {{probe.error.tensor}};
        probe.useful = usefulRange(graph, index, probe.error.tensor);
        probes.push_back(std::move(probe));
    }
    return probes;
}

}  // namespace

std::vector<LayerError> measureLayerErrors(const Graph& graph, const Plan& plan, const Target& target,
                                           const Samples& samples, const Context& context) {
    std::vector<Probe> probes = probesFor(graph, plan);
    if (probes.empty()) return {};
    Names results;
    Names operands;
    for (const Probe& probe : probes) {
        results.push_back(probe.error.tensor);
        operands.push_back(probe.error.tensor);
        for (const ValueInfo& input : probe.alone.inputs) {
            if (plan.active(probe.error.node) != nullptr && !graph.isInput(input.name)) operands.push_back(input.name);
        }
    }
    // Given the float model's choices, the layers behind a TopK see the same rows in both models.
    const std::vector<ValueInfo> choices = Dataflow(graph).choices();
    for (const ValueInfo& choice : choices) operands.push_back(choice.name);
    std::optional<Session> exact;
    std::optional<TappedSession> quantized;
    context.part(0, 0.1).forEach(probes.size() + 2, [&](size_t job, size_t) {
        if (job == 0) {
            quantized.emplace(lower(graph, plan, target).extract(results, choices), results, Names(), context.backend,
                              executionFor(target));
        } else if (job == 1) {
            exact.emplace(graph.extract(operands), Execution::Fused, context.backend);
        } else if (Probe& probe = probes[job - 2]; plan.active(probe.error.node) != nullptr) {
            probe.session.emplace(lower(probe.alone, plan, target), executionFor(target), context.backend);
        }
    });
    // For each worker: the deviations alone, then accumulated.
    std::vector sums(context.workers(), std::vector<Deviation>(2 * probes.size()));
    samples.forEachBatch(context.part(0.1, 1), [&](const Batch& batch, size_t, size_t worker) {
        Feed expected = exact->run(batch.feed, context.stop);
        expected.insert(batch.feed.begin(), batch.feed.end());
        const auto compare = [&](size_t i, const Tensor& got) {
            const Probe& probe = probes[i];
            const Tensor& wanted = expected.at(probe.error.tensor);
            sums[worker][probes.size() + i].add(wanted, got, batch.weight, probe.useful);
            if (probe.session)
                sums[worker][i].add(wanted, probe.session->run(expected, context.stop).at(probe.error.tensor),
                                    batch.weight, probe.useful);
        };
        std::ignore = quantized->run(expected, compare, context.stop);
    });
    const auto totalDb = [&](size_t slot) {
        Deviation total;
        for (const auto& part : sums) total.merge(part[slot]);
        return total.snrDb();
    };
    std::vector<LayerError> errors;
    for (size_t i = 0; i < probes.size(); ++i) {
        errors.push_back(probes[i].error);
        errors.back().aloneSnrDb = probes[i].session ? totalDb(i) : kExactDb;
        errors.back().accumulatedSnrDb = totalDb(probes.size() + i);
    }
    return errors;
}

}  // namespace equant
