#include "core/search/forecast.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/search/widening.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr int kFloatBits = 32;
/// Even a widening that costs no time and no bytes makes the model harder to deploy, so the larger gains go first.
constexpr double kLeastCost = 2e-4;
/// The higher, the more only the worst output counts.
constexpr double kWorstOutputPower = 4;

Precision precisionWith(int bits) {
    if (bits == kFloatBits) return Precision::Float;
    if (bits == 16) return Precision::Int16;
    return bits == 8 ? Precision::Int8 : Precision::Int4;
}

/// Of a layer's weights or a table; for an If, the mean over the layers in its quantized branches.
int bitsOfNode(const Plan& plan, const std::string& name) {
    if (const NodePlan* planned = plan.node(name))
        return planned->weights ? bitsOf(planned->weights->scheme.precision) : kFloatBits;
    std::vector<int> widths;
    for (const BranchPlan& branch : plan.branches) {
        for (const Node& node : branch.graph->nodes) {
            if (branch.node == name && isWeightedOp(node)) widths.push_back(bitsOf(branch.plan->precisionOf(node)));
        }
    }
    return widths.empty() ? bitsOf(Precision::Int8)
                          : std::accumulate(widths.begin(), widths.end(), 0) / int(widths.size());
}

void addOrReplace(std::vector<Widening>& widenings, const Widening& next) {
    std::erase_if(widenings, [&](const Widening& old) { return old.node == next.node && old.tensor == next.tensor; });
    widenings.push_back(next);
}

}  // namespace

Forecast::Forecast(const Graph& graph, const Plan& plan, const Target& target, std::vector<Effect> effects,
                   const std::map<std::string, double>& work, bool bySize)
    : m_target(target), m_bySize(bySize), m_effects(std::move(effects)) {
    for (const Effect& effect : m_effects) {
        const Sensitivity& source = effect.source;
        m_positions[{source.tensor.empty() ? source.node : "", source.tensor}] = m_narrow.bits.size();
        m_narrow.bits.push_back(source.tensor.empty() ? bitsOfNode(plan, source.node)
                                                      : bitsOf(plan.groups.at(source.tensor).scheme.precision));
    }
    for (const Node& node : graph.nodes)
        addKernel(graph, plan, node, work.contains(node.name) ? work.at(node.name) : 0);
    m_narrow.inFloat.resize(m_kernels.size());
    guessUnmeasured();
}

void Forecast::addKernel(const Graph& graph, const Plan& plan, const Node& node, double work) {
    Kernel kernel{.name = node.name, .work = work, .isLayer = isWeightedOp(node), .weights = find(node.name, "")};
    const NodePlan* planned = plan.active(node.name);
    if (planned == nullptr && !kernel.weights) return;
    const auto add = [&](std::vector<size_t>& list, const std::string& tensor) {
        if (const auto position = find("", plan.groupIds.at(tensor))) list.push_back(*position);
    };
    if (planned != nullptr) {
        for (const size_t slot : planned->inputs) add(kernel.inputs, node.input(slot));
        for (const std::string& tensor : planned->outputs) add(kernel.outputs, tensor);
    }
    if (const Tensor* stored = graph.constant(node.input(kernel.isLayer ? 1 : 0)); stored != nullptr && kernel.weights)
        kernel.parameters = double(stored->size());
    for (const BranchPlan& branch : plan.branches) {
        if (branch.node != node.name) continue;
        kernel.isBranch = true;
        for (const auto& [name, value] : branch.graph->constants) kernel.parameters += double(value.size());
    }
    m_kernels.push_back(std::move(kernel));
}

void Forecast::guessUnmeasured() {
    std::vector<const Effect*> measured;
    for (const Effect& effect : m_effects) {
        if (!effect.noise.empty()) measured.push_back(&effect);
    }
    std::ranges::sort(measured, std::greater(), &Effect::worstNoise);
    const std::vector<double> typical = measured.empty() ? std::vector{1e-3} : measured[measured.size() / 2]->noise;
    for (Effect& effect : m_effects) {
        if (effect.noise.empty()) effect.noise = typical;
    }
}

std::optional<size_t> Forecast::find(const std::string& node, const std::string& tensor) const {
    const auto found = m_positions.find({node, tensor});
    return found == m_positions.end() ? std::nullopt : std::optional(found->second);
}

void Forecast::apply(State& state, const Widening& widening) const {
    const auto position = find(widening.node, widening.tensor);
    if (position) state.bits[*position] = bitsOf(widening.precision);
    for (size_t i = 0; i < m_kernels.size() && widening.precision == Precision::Float; ++i) {
        if (m_kernels[i].name == widening.node || (position && contains(m_kernels[i].inputs, *position)))
            state.inFloat[i] = true;
    }
}

Forecast::State Forecast::stateOf(const Widenings& widenings) const {
    State state = m_narrow;
    for (const Widening& widening : widenings) apply(state, widening);
    return state;
}

int Forecast::widthOf(const State& state, size_t kernel) const {
    if (state.inFloat[kernel]) return kFloatBits;
    const Kernel& operands = m_kernels[kernel];
    int bits = operands.weights ? state.bits[*operands.weights] : 0;
    for (const size_t input : operands.inputs) bits = std::max(bits, state.bits[input]);
    // A wider result breaks the fusion, but the products stay narrow.
    for (const size_t output : operands.outputs) bits = std::max(bits, std::min(state.bits[output], 16));
    return bits;
}

double Forecast::costOf(const State& state) const {
    double work = 0;
    double floatWork = 0;
    double size = 0;
    double floatSize = 0;
    for (size_t i = 0; i < m_kernels.size(); ++i) {
        const Kernel& kernel = m_kernels[i];
        work += kernel.work * widthOf(state, i);
        floatWork += kernel.work * kFloatBits;
        if (kernel.weights) size += kernel.parameters * (state.inFloat[i] ? kFloatBits : state.bits[*kernel.weights]);
        floatSize += kernel.parameters * kFloatBits;
    }
    if (m_bySize && floatSize > 0) return size / floatSize;
    const double workShare = work / std::max(floatWork, 1.0);
    return floatSize > 0 ? (workShare + size / floatSize) / 2 : workShare;
}

double Forecast::snrDbOf(const State& state) const {
    std::vector<bool> isUsed(m_effects.size());
    for (size_t i = 0; i < m_kernels.size(); ++i) {
        if (state.inFloat[i]) continue;
        if (m_kernels[i].weights) isUsed[*m_kernels[i].weights] = true;
        for (const size_t input : m_kernels[i].inputs) isUsed[input] = true;
        for (const size_t output : m_kernels[i].outputs) isUsed[output] = true;
    }
    std::vector<double> noise(m_effects.empty() ? 1 : m_effects[0].noise.size(), 1e-20);
    for (size_t i = 0; i < m_effects.size(); ++i) {
        if (!isUsed[i] || state.bits[i] == kFloatBits) continue;
        const double share = 1 / double(uint64_t(1) << (2 * (state.bits[i] - m_narrow.bits[i])));
        for (size_t output = 0; output < noise.size(); ++output) noise[output] += share * m_effects[i].noise[output];
    }
    double sum = 0;
    for (const double ofOutput : noise) sum += std::pow(ofOutput, kWorstOutputPower);
    return -10 / kWorstOutputPower * std::log10(sum);
}

size_t Forecast::floatLayers(const State& state) const {
    size_t count = 0;
    for (size_t i = 0; i < m_kernels.size(); ++i) count += m_kernels[i].isLayer && state.inFloat[i] ? 1 : 0;
    return count;
}

std::vector<Forecast::Widenings> Forecast::movesFrom(const State& state) const {
    const auto widerTensor = [&](size_t position) {
        return Widening{"", m_effects[position].source.tensor,
                        nextWider(m_target.activations, precisionWith(state.bits[position]))};
    };
    std::vector<Widenings> moves;
    for (size_t i = 0; i < m_effects.size(); ++i) {
        if (!m_effects[i].source.tensor.empty() && state.bits[i] < kFloatBits) moves.push_back({widerTensor(i)});
    }
    for (size_t i = 0; i < m_kernels.size(); ++i) {
        const Kernel& kernel = m_kernels[i];
        if (!kernel.weights || kernel.isBranch || state.inFloat[i]) continue;
        const Precision wider =
            kernel.isLayer ? nextWider(m_target.weights, precisionWith(state.bits[*kernel.weights])) : Precision::Float;
        Widenings move{{kernel.name, "", wider}};
        for (const size_t input : kernel.inputs) {
            if (wider == Precision::Int16 && state.bits[input] < 16) move.push_back(widerTensor(input));
        }
        moves.push_back(std::move(move));
    }
    const auto isOther = [](const Widenings& move) {
        return move[0].node.empty() || move[0].precision != Precision::Int8;
    };
    if (m_bySize && !std::ranges::all_of(moves, isOther)) std::erase_if(moves, isOther);
    return moves;
}

std::vector<Forecast::Widenings> Forecast::ladder(const Context& context) const {
    const auto layers = size_t(std::ranges::count(m_kernels, true, &Kernel::isLayer));
    std::vector<Widenings> rungs{{}};
    for (State state = m_narrow;;) {
        context.check();
        const double noise = std::pow(10, -snrDbOf(state) / 10);
        const double cost = costOf(state);
        double bestYield = 0;
        Widenings best;
        for (Widenings& move : movesFrom(state)) {
            State next = state;
            for (const Widening& widening : move) apply(next, widening);
            if (2 * floatLayers(next) > layers) continue;
            const double yield = (noise - std::pow(10, -snrDbOf(next) / 10)) / (costOf(next) - cost + kLeastCost);
            if (yield <= bestYield) continue;
            bestYield = yield;
            best = std::move(move);
        }
        if (best.empty()) return rungs;
        rungs.push_back(rungs.back());
        for (const Widening& widening : best) {
            apply(state, widening);
            addOrReplace(rungs.back(), widening);
        }
    }
}

bool Forecast::isRunnable(const Widenings& widenings) const {
    const State state = stateOf(widenings);
    return std::ranges::none_of(m_kernels, [&](const Kernel& kernel) {
        const auto isNarrow = [&](size_t input) { return state.bits[input] < 16; };
        return kernel.weights && state.bits[*kernel.weights] == 16 && m_narrow.bits[*kernel.weights] < 16 &&
               std::ranges::any_of(kernel.inputs, isNarrow);
    });
}

TradeOff Forecast::priced(Widenings widenings) const {
    const State state = stateOf(widenings);
    TradeOff point{.widenings = std::move(widenings), .cost = costOf(state), .floatLayers = floatLayers(state)};
    const auto isWider = [&](size_t position) { return state.bits[position] > m_narrow.bits[position]; };
    for (size_t i = 0; i < m_kernels.size(); ++i) {
        const Kernel& kernel = m_kernels[i];
        const bool isWide = (kernel.weights && isWider(*kernel.weights)) || std::ranges::any_of(kernel.inputs, isWider);
        point.wideLayers += kernel.isLayer && isWide && !state.inFloat[i] ? 1 : 0;
    }
    return point;
}

}  // namespace equant
