#include "core/train/reconstruction.h"

#include "core/base/random.h"
#include "core/train/losses.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kHardeningStages = 20;

}  // namespace

Reconstruction::Reconstruction(const Block& block, const Front& exact, const Front& quantized, Effort effort,
                               const Context& context)
    : m_block(block),
      m_exact(exact),
      m_quantized(quantized),
      m_effort(std::move(effort)),
      m_context(context),
      m_piece(quantized.pieceFor(block.outputs)) {
    const size_t count = std::min<size_t>(exact.size(), 8);
    for (const std::string& name : block.outputs) {
        double energy = 0;
        for (size_t stack = 0; stack < count; ++stack) energy += meanSquare(exact.get(stack, {name}).at(name).floats());
        m_weights.push_back((energy > 0 ? double(count) / energy : 1) / double(block.outputs.size()));
    }
}

Chunk Reconstruction::chunkOf(size_t stack, size_t among) const {
    return {m_quantized.get(stack, m_piece.inputNames()), [=, this](autodiff::Run& run) {
                const Feed goals = m_exact.get(stack, m_block.outputs);
                double loss = 0;
                for (size_t i = 0; i < m_weights.size(); ++i) {
                    const std::string& name = m_block.outputs[i];
                    loss += squaredError(run, name, goals.at(name), m_weights[i] / double(among));
                }
                return loss;
            }};
}

double Reconstruction::errorOf(const Plan& plan) const {
    const size_t first = m_effort.fittedStacks % m_exact.size();
    const size_t count = m_exact.size() - first;
    return TrainableModel(m_piece, plan, {})
        .evaluate(count, [&](size_t i) { return chunkOf(first + i, count); }, m_context);
}

void Reconstruction::learn(Plan& plan, const TrainingCallback& onPoint) const {
    TrainableModel model(
        m_piece, plan,
        {.learning = WeightLearning::SoftRounding, .dropRate = m_effort.dropRate, .fixedGroups = m_effort.fixedGroups});
    const size_t steps = m_effort.iterations;
    const Optimizer optimizer{.learningRate = 0.002, .schedule = Schedule::Linear, .steps = steps};
    const size_t batch = std::min(m_effort.stacksInBatch, m_effort.fittedStacks);
    Random random(m_effort.seed);
    size_t step = 0;
    for (size_t stage = 1; stage <= kHardeningStages; ++stage) {
        // Weights near a step go first and cost little. The last are the hardest, so they go in small portions.
        const double left = 1 - std::min(double(stage) / (0.8 * kHardeningStages), 1.0);
        model.harden(1 - std::pow(left, 2));
        const size_t first = step;
        double loss = 0;
        for (; step < stage * steps / kHardeningStages; ++step) {
            m_context.report(double(step) / double(steps));
            const std::vector<size_t> order = random.permutation(m_effort.fittedStacks);
            loss += model.trainOn(
                batch, [&](size_t i) { return chunkOf(order[i], batch); }, optimizer, step, m_effort.seed, m_context);
        }
        if (onPoint && step > first) onPoint({m_block.layers[0].layer->name, step, loss / double(step - first)});
    }
    model.writeTo(plan);
}

}  // namespace equant
