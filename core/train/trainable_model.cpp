#include "core/train/trainable_model.h"

#include "core/base/text.h"
#include "core/quant/activations.h"
#include "core/quant/weights.h"
#include "core/train/autodiff/kernel.h"

#include <numeric>

namespace equant {
namespace {

using autodiff::Arrays;
using autodiff::Run;

/// A group follows the last node that reads it quantized, or else the one that writes it.
std::map<std::string, QuantizerKind> kindsOfGroups(const Graph& graph, const Plan& plan,
                                                   const TrainableModel::Settings& settings) {
    std::map<std::string, QuantizerKind> kinds;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr) continue;
        for (const std::string& tensor : planned->tensorsOf(node)) {
            const ScaleGroup* group = plan.group(tensor);
            if (group == nullptr) continue;
            const std::string& id = plan.groupIds.at(tensor);
            const bool isFixed = group->chooser == Chooser::User || group->chooser == Chooser::Target ||
                                 graph.constants.contains(tensor) || settings.fixedGroups.contains(id);
            kinds[id] = isFixed ? QuantizerKind::Fixed : settings.quantizersOf(node).activations;
        }
    }
    return kinds;
}

/// A range that outgrew the activation before it would no longer do that activation's work, and cost a fusion.
Range limitsOf(const Graph& graph, const GraphIndex& index, const ScaleGroup& group) {
    Range limits = Range::unbounded();
    for (const std::string& tensor : group.members) {
        const Node* producer = index.producer(tensor);
        if (const auto passed = producer != nullptr ? passRange(graph, *producer) : std::nullopt) {
            limits = limits.clampedTo(passed->withZero());
        }
    }
    return limits;
}

void zeroLike(Arrays& arrays, const Arrays& model) {
    arrays.resize(model.size());
    for (size_t i = 0; i < model.size(); ++i) arrays[i].assign(model[i].size(), 0);
}

}  // namespace

TrainableModel::TrainableModel(const Graph& graph, const Plan& plan, const Settings& settings) {
    const auto kinds = kindsOfGroups(graph, plan, settings);
    Simulation simulation = simulate(graph, plan, [&](const std::string& id) {
        return autodiff::FakeQuantize{plan.groups.at(id).scheme, kinds.at(id) == QuantizerKind::MovingAverage,
                                      settings.dropRate};
    });
    Names parameters;
    addRanges(graph, plan, simulation, kinds, settings.movingRate, parameters);
    for (const Node& node : graph.nodes) addLayer(graph, node, plan, simulation, settings, parameters);
    m_program = std::make_unique<autodiff::Program>(std::move(simulation.graph), std::move(parameters));
    m_values = m_program->initialValues();
}

void TrainableModel::addRanges(const Graph& graph, const Plan& plan, const Simulation& simulation,
                               const std::map<std::string, QuantizerKind>& kinds, float movingRate, Names& parameters) {
    const GraphIndex index(graph);
    for (const auto& [id, constant] : simulation.ranges) {
        size_t sites = 0;
        for (const Simulation::Site& site : simulation.sites) {
            if (site.group == id) m_sites.push_back({site, m_ranges.size(), sites++});
        }
        const ScaleGroup& group = plan.groups.at(id);
        m_ranges.push_back({id, {group, kinds.at(id), sites, limitsOf(graph, index, group), movingRate}});
        parameters.push_back(constant);
    }
    std::ranges::sort(m_sites, {}, [](const SiteEntry& entry) { return entry.site.position; });
}

void TrainableModel::addLayer(const Graph& graph, const Node& node, const Plan& plan, const Simulation& simulation,
                              const Settings& settings, Names& parameters) {
    const NodePlan* planned = plan.active(node.name);
    if (planned == nullptr || !planned->weights) return;
    const auto bias = simulation.biases.find(node.name);
    const bool hasBias = bias != simulation.biases.end();
    const ScaleGroup* output = planned->outputs.empty() ? nullptr : plan.group(planned->outputs[0]);
    LayerEntry entry{node.name,
                     {weightsOf(graph, node, *planned), *planned,
                      hasBias ? simulation.graph.constants.at(bias->second).toFloats() : std::vector<float>(),
                      output != nullptr ? output->range.magnitude() : 0, settings.quantizersOf(node).weights,
                      settings.learning, settings.movingRate},
                     parameters.size()};
    parameters.push_back(node.input(1));
    if (hasBias) {
        entry.bias = parameters.size();
        parameters.push_back(bias->second);
    }
    const ScaleGroup* input = contains(planned->inputs, size_t(0)) ? plan.group(node.input(0)) : nullptr;
    if (input != nullptr && input->scheme.precision < Precision::Float8 && !planned->floatBias && !node.is("MatMul")) {
        entry.biasGrid =
            std::ranges::find(m_ranges, plan.groupIds.at(node.input(0)), &RangeEntry::group) - m_ranges.begin();
    }
    m_layers.push_back(std::move(entry));
}

std::vector<Variable*> TrainableModel::variables() {
    std::vector<Variable*> all;
    for (LayerEntry& entry : m_layers) std::ranges::copy(entry.layer.variables(), std::back_inserter(all));
    for (RangeEntry& entry : m_ranges) all.push_back(&entry.range.variable());
    return all;
}

void TrainableModel::computeRange(size_t range) {
    const Range ends = m_ranges[range].range.range();
    std::ranges::copy(std::array{ends.min, ends.max}, m_values[range].begin());
}

void TrainableModel::computeValues(const Context& context) {
    for (size_t range = 0; range < m_ranges.size(); ++range) computeRange(range);
    context.quiet().forEach(m_layers.size(), [&](size_t index, size_t) {
        LayerEntry& entry = m_layers[index];
        entry.layer.computeWeights(m_values[entry.weights]);
        if (!entry.bias) return;
        const auto scale =
            entry.biasGrid ? std::optional(m_ranges[*entry.biasGrid].range.quantizer().scales[0]) : std::nullopt;
        entry.layer.computeBias(scale, m_values[*entry.bias]);
    });
}

void TrainableModel::descend(const Optimizer& optimizer, size_t step, int threads) {
    for (size_t index = 0; index < m_ranges.size(); ++index) {
        m_ranges[index].range.takeGradient(m_gradients[index]);
        optimizer.apply(m_ranges[index].range.variable(), step);
    }
    // A stop in here would leave half of a step behind.
    Context unstoppable;
    unstoppable.threads = threads;
    unstoppable.forEach(m_layers.size(), [&](size_t index, size_t) {
        LayerEntry& entry = m_layers[index];
        entry.layer.takeGradients(m_values[entry.weights], m_gradients[entry.weights],
                                  entry.bias ? m_gradients[*entry.bias] : std::span<const float>());
        for (Variable* variable : entry.layer.variables()) optimizer.apply(*variable, step);
    });
}

void TrainableModel::prepareRuns(size_t count) {
    while (m_runs.size() < count) m_runs.emplace_back(*m_program);
}

/// A moving average needs the largest magnitude of the whole batch before any sample goes on, so all chunks wait at
/// each such quantizer. Returns no chunks if there is none.
std::vector<Chunk> TrainableModel::observeInLockstep(size_t chunks, const ChunkSource& source, const Context& context) {
    std::vector<Chunk> started;
    std::vector<float> magnitudes(chunks);
    for (const SiteEntry& entry : m_sites) {
        TrainableRange& range = m_ranges[entry.range].range;
        if (range.kind() != QuantizerKind::MovingAverage) continue;
        started.resize(chunks);
        prepareRuns(chunks);
        context.forEach(chunks, [&](size_t chunk, size_t) {
            if (!started[chunk].loss) {
                started[chunk] = source(chunk);
                m_runs[chunk].start(started[chunk].feed, m_values, 0, context.stop);
            }
            m_runs[chunk].advanceTo(entry.site.position);
            const autodiff::Value& value = m_runs[chunk].value(entry.site.tensor);
            magnitudes[chunk] = Range::of({value.data, value.size}).magnitude();
        });
        range.observe(entry.ordinal, std::ranges::max(magnitudes));
        computeRange(entry.range);
    }
    return started;
}

double TrainableModel::sumGradients(size_t chunks, const ChunkSource& source, uint64_t seed, const Context& context) {
    const std::vector<Chunk> started = observeInLockstep(chunks, source, context);
    prepareRuns(context.workers());
    size_t bytes = 1;
    for (const auto& array : m_values) bytes += array.size() * sizeof(float);
    // Each chunk's gradient is kept apart and added in order, since the order of a float sum changes it.
    const size_t wave = std::min(chunks, std::max<size_t>(context.memoryBudget / 16 / bytes, context.workers()));
    m_chunkGradients.resize(wave);
    zeroLike(m_gradients, m_values);
    std::vector<double> losses(chunks);
    for (size_t first = 0; first < chunks; first += wave) {
        const size_t count = std::min(wave, chunks - first);
        context.forEach(count, [&](size_t offset, size_t worker) {
            const size_t index = first + offset;
            const Chunk chunk = started.empty() ? source(index) : started[index];
            Run& run = m_runs[started.empty() ? worker : index];
            if (started.empty())
                run.start(chunk.feed, m_values, seed == 0 ? 0 : (seed + index) * 0x2545F4914F6CDD1DU, context.stop);
            run.finish();
            losses[index] = chunk.loss(run);
            run.tape().backward();
            zeroLike(m_chunkGradients[offset], m_values);
            run.addGradientsTo(m_chunkGradients[offset]);
        });
        for (size_t offset = 0; offset < count; ++offset) {
            for (size_t i = 0; i < m_gradients.size(); ++i) {
                autodiff::addTo(m_gradients[i].data(), m_chunkGradients[offset][i].data(), m_gradients[i].size());
            }
        }
    }
    return std::accumulate(losses.begin(), losses.end(), 0.0);
}

double TrainableModel::trainOn(size_t chunks, const ChunkSource& source, const Optimizer& optimizer, size_t step,
                               std::optional<uint64_t> dropSeed, const Context& context) {
    // Moving averages change on the way forward, and a run that is resumed must not see this batch twice.
    std::vector<std::pair<Variable*, std::vector<float>>> averages;
    averages.reserve(m_layers.size() + m_ranges.size());
    for (LayerEntry& entry : m_layers) averages.emplace_back(&entry.layer.averages(), entry.layer.averages().values);
    for (RangeEntry& entry : m_ranges) averages.emplace_back(&entry.range.variable(), entry.range.variable().values);
    double loss = 0;
    try {
        for (LayerEntry& entry : m_layers) entry.layer.observe();
        computeValues(context);
        loss = sumGradients(chunks, source, dropSeed ? (*dropSeed << 32) + (step + 1) * chunks : 0, context.quiet());
    } catch (...) {
        for (auto& [variable, values] : averages) variable->values = values;
        throw;
    }
    descend(optimizer, step, context.threads);
    return loss;
}

double TrainableModel::evaluate(size_t chunks, const ChunkSource& source, const Context& context) {
    computeValues(context);
    prepareRuns(context.workers());
    std::vector<double> losses(chunks);
    context.quiet().forEach(chunks, [&](size_t index, size_t worker) {
        const Chunk chunk = source(index);
        m_runs[worker].start(chunk.feed, m_values, 0, context.stop);
        m_runs[worker].finish();
        losses[index] = chunk.loss(m_runs[worker]);
    });
    return std::accumulate(losses.begin(), losses.end(), 0.0);
}

void TrainableModel::pullToGrid(float rate) {
    for (LayerEntry& entry : m_layers) entry.layer.pullToGrid(rate);
}

void TrainableModel::harden() {
    for (LayerEntry& entry : m_layers) entry.layer.harden();
}

void TrainableModel::writeTo(Plan& plan, const Context& context) {
    computeValues(context);
    for (const LayerEntry& entry : m_layers) entry.layer.writeTo(plan.nodes.at(entry.node), m_values[entry.weights]);
    for (const RangeEntry& entry : m_ranges) {
        if (entry.range.kind() == QuantizerKind::Fixed) continue;
        ScaleGroup& group = plan.groups.at(entry.group);
        group.range = entry.range.range();
        group.chooser = Chooser::Training;
    }
}

}  // namespace equant
