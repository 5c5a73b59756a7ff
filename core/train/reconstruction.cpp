#include "core/train/reconstruction.h"

#include "core/base/random.h"
#include "core/train/losses.h"

namespace equant {
namespace {

constexpr size_t kPointsInBlock = 20;
/// The weights move freely at first, are then pulled to the grid ever harder, and at last stay there while the scales,
/// biases and ranges settle with every quantizer in place.
constexpr double kPullFrom = 0.1;
constexpr double kHardFrom = 0.8;
constexpr double kStrongestPull = 2;

}  // namespace

Reconstruction::Reconstruction(const Block& block, const Front& exact, const Front& quantized, Effort effort,
                               Context context)
    : m_block(block),
      m_exact(exact),
      m_quantized(quantized),
      m_effort(std::move(effort)),
      m_context(std::move(context)),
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
    // The rate does not fall all the way, since the last steps have work of their own.
    const Optimizer optimizer{.learningRate = 0.002, .schedule = Schedule::Linear, .steps = steps + steps / 3};
    const size_t batch = std::min(m_effort.stacksInBatch, m_effort.fittedStacks);
    const auto hardFrom = size_t(kHardFrom * double(steps));
    const size_t stepsInPoint = (steps + kPointsInBlock - 1) / kPointsInBlock;
    Random random(m_effort.seed);
    double loss = 0;
    for (size_t step = 0; step < steps; ++step) {
        const double done = double(step) / double(steps);
        m_context.report(done);
        const double ramp = std::max(done - kPullFrom, 0.0) / (kHardFrom - kPullFrom);
        if (step < hardFrom) model.pullToGrid(float(kStrongestPull * ramp * ramp * optimizer.rateAt(step)));
        if (step == hardFrom) model.harden();
        const auto dropSeed = step < hardFrom ? std::optional(m_effort.seed) : std::nullopt;
        const std::vector<size_t> order = random.permutation(m_effort.fittedStacks);
        loss += model.trainOn(
            batch, [&](size_t i) { return chunkOf(order[i], batch); }, optimizer, step, dropSeed, m_context);
        if ((step + 1) % stepsInPoint != 0 && step + 1 < steps) continue;
        if (onPoint) onPoint({m_block.layers[0].layer->name, step + 1, loss / double(step % stepsInPoint + 1)});
        loss = 0;
    }
    model.writeTo(plan, m_context);
}

}  // namespace equant
