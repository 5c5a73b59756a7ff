#include "core/train/training.h"

#include "core/base/json.h"
#include "core/base/options.h"
#include "core/quant/weights.h"
#include "core/train/checkpoint.h"
#include "core/train/losses.h"
#include "core/train/stacking.h"
#include "core/train/training_placement.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr Message kNothingToTrain{"nothing-to-train",
                                  "No quantized layer leads to a float output, so there is nothing to train.",
                                  "Quantize at least one layer, or turn training off."};
constexpr Message kNoTrainingSamples{"no-training-samples", "There are no samples to train on.", "Give more samples."};
constexpr Message kUncalibratedRange{"uncalibrated-range", "The tensor %1 has no range to start from.",
                                     "Calibrate the model first, or choose the moving average for it."};
constexpr Message kDiverged{"training-diverged", "Training diverged at step %1: the loss went from %2 to %3.",
                            "Choose a learning rate below %4."};
constexpr Message kResumed{"training-resumed", "Training resumed from its checkpoint, at step %1 of %2."};
constexpr Message kOtherCheckpoint{
    "checkpoint-of-other-run", "The checkpoint belonged to another model, data or settings, so training started anew."};
constexpr Message kKeptStep{"training-kept-step",
                            "Of %1 steps, the state after step %2 was kept. The validation loss went from %3 to %4."};
constexpr Message kNoBetterState{
    "training-did-not-help", "No state in %1 steps did better on the validation samples than the one before training.",
    "Give more samples, or choose a learning rate below %2."};

constexpr size_t kCurvePoints = 200;
constexpr size_t kValidations = 20;
constexpr double kSecondsBetweenCheckpoints = 30;
/// A larger state would take too long to write for a prompt stop; the last periodic checkpoint serves instead.
constexpr size_t kMostValuesSavedOnCancel = 2'000'000;

Plan configured(const Graph& graph, Plan plan, const TrainingOptions& options) {
    TrainingOptions checked = options;
    visitOptions(checked, &Option::check, "training.");
    removeUnwantedQuantizers(graph, plan, options);
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || quantizersOf(node, options).activations == QuantizerKind::MovingAverage) continue;
        for (const size_t slot : planned->inputs) {
            const ScaleGroup* group = plan.group(node.input(slot));
            if (group != nullptr && group->scheme.precision != Precision::Float && group->range.empty()) {
                throw Error(failure(kUncalibratedRange, node.input(slot)).at(node.name));
            }
        }
    }
    return plan;
}

TrainableModel prepared(const Graph& graph, const Plan& plan, const TrainingOptions& options) {
    TrainableModel model(graph.extract(Objective::outputsOf(graph)), plan,
                         {.quantizersOf = [&](const Node& node) { return quantizersOf(node, options); },
                          .movingRate = float(options.movingRate)});
    if (model.weightQuantizers() == 0) throw Error(failure(kNothingToTrain));
    return model;
}

/// Coarse grids need large moves to undo their damage; on fine ones, those would be the damage.
double defaultRate(const Plan& plan, OptimizerKind optimizer) {
    const auto isCoarse = [](const Scheme& scheme) { return scheme.precision == Precision::Int4; };
    bool coarse = std::ranges::any_of(plan.groups, [&](const auto& entry) { return isCoarse(entry.second.scheme); });
    for (const auto& [name, planned] : plan.nodes) coarse |= planned.weights && isCoarse(planned.weights->scheme);
    return (optimizer == OptimizerKind::Adam ? 2e-3 : 1e-3) / (coarse ? 1 : 16);
}

std::string shortNumber(double value) { return fmt::format("{:.4g}", value); }

class TrainingLoop {
public:
    TrainingLoop(TrainableModel& model, const Objective& objective, const TrainingOptions& options, double rate,
                 Stacks stacks, Samples validation, uint64_t seed, const Context& context,
                 const TrainingCallback& onPoint)
        : m_model(model),
          m_variables(model.variables()),
          m_objective(objective),
          m_options(options),
          m_stacks(std::move(stacks)),
          m_validation{std::move(validation), m_stacks.height},
          m_seed(seed),
          m_context(context),
          m_onPoint(onPoint) {
        const size_t samplesInStack = m_stacks[0].samples.size();
        m_stacksInBatch = std::max<size_t>(options.batchSize / samplesInStack, 1);
        m_stepsInEpoch = (m_stacks.size() + m_stacksInBatch - 1) / m_stacksInBatch;
        m_optimizer = {options.optimizer, rate, options.momentum, options.schedule, m_stepsInEpoch * options.epochs};
    }

    std::vector<Diagnostic> run() {
        m_progress.run = fingerprint();
        if (!resume()) validate();
        try {
            while (m_progress.step < m_optimizer.steps) takeStep();
        } catch (const Cancelled&) {
            size_t values = 0;
            for (const Variable* variable : m_variables) values += variable->values.size();
            if (values <= kMostValuesSavedOnCancel) save();
            throw;
        }
        validateIfDue();
        save();
        for (size_t i = 0; i < m_variables.size(); ++i) m_variables[i]->values = m_progress.best[i];
        if (m_progress.bestStep == 0) {
            m_notes.push_back(warning(kNoBetterState, m_optimizer.steps, shortNumber(m_optimizer.learningRate)));
        } else if (m_validation.size() > 0) {
            m_notes.push_back(note(kKeptStep, m_optimizer.steps, m_progress.bestStep, shortNumber(m_progress.firstLoss),
                                   shortNumber(m_progress.bestLoss)));
        }
        return m_notes;
    }

    [[nodiscard]] bool improved() const { return m_progress.bestStep > 0; }

private:
    [[nodiscard]] uint64_t fingerprint() const {
        TrainingOptions decisive = m_options;
        decisive.checkpoint.clear();
        const Samples& samples = m_stacks.samples;
        uint64_t hash = hashBytes(
            fmt::format("{} {} {}", toJson(decisive).dump(), samples.size(), m_validation.samples.size()), m_seed);
        for (const Variable* variable : m_variables) {
            hash = Tensor::list(variable->values).hash(Tensor::list(variable->reach).hash(hash));
        }
        for (size_t sample = 0; sample < samples.size(); ++sample) {
            hash = hashBytes(samples.name(sample), hash + (samples.hasLabels() ? samples.label(sample) : -1));
        }
        for (const auto& [name, tensor] : m_stacks[0].feed) hash = tensor.hash(hash);
        return hash;
    }

    bool resume() {
        if (m_options.checkpoint.empty()) return false;
        requireWritable(m_options.checkpoint);
        if (!std::filesystem::exists(m_options.checkpoint)) return false;
        if (!loadCheckpoint(m_options.checkpoint, m_progress, m_variables)) {
            m_notes.push_back(note(kOtherCheckpoint).in(m_options.checkpoint));
            return false;
        }
        m_notes.push_back(note(kResumed, m_progress.step, m_optimizer.steps));
        // A point that still waits for its validation is reported with it.
        const size_t complete = m_progress.curve.size() - (m_progress.owesValidation ? 1 : 0);
        for (size_t i = m_validation.size() > 0 ? 0 : 1; i < complete && m_onPoint; ++i) m_onPoint(m_progress.curve[i]);
        return true;
    }

    void save() {
        if (!m_options.checkpoint.empty()) saveCheckpoint(m_options.checkpoint, m_progress, m_variables);
        m_sinceSave = {};
    }

    /// The stacks from `first` on, weighted so that their losses add up to the mean.
    [[nodiscard]] ChunkSource chunksOf(const Stacks& stacks, size_t first, size_t count,
                                       Objective::Tally* tally) const {
        const size_t batches = std::min(count * stacks.height, stacks.samples.batchCount() - first * stacks.height);
        return [=, this, &stacks](size_t index) {
            const Batch stack = stacks[first + index];
            const double share = double(stacks.height > 1 ? stack.samples.size() : 1) / double(batches);
            return m_objective.chunkFor(stacks.samples, stack, share, m_context, tally);
        };
    }

    void takeStep() {
        m_context.report(double(m_progress.step) / double(m_optimizer.steps));
        validateIfDue();
        if (m_sinceSave.seconds() > kSecondsBetweenCheckpoints) save();
        const size_t step = m_progress.step;
        if (step % m_stepsInEpoch == 0 || m_epoch.samples.empty()) {
            m_epoch = {m_stacks.samples.shuffled(m_seed + step / m_stepsInEpoch), m_stacks.height};
        }
        const size_t first = step % m_stepsInEpoch * m_stacksInBatch;
        const size_t count = std::min(m_stacksInBatch, m_epoch.size() - first);
        const double loss =
            m_model.trainOn(count, chunksOf(m_epoch, first, count, nullptr), m_optimizer, step, {}, m_context);
        if (step == 0 && m_validation.size() == 0) m_progress.firstLoss = loss;
        m_progress.recentLoss += loss;
        ++m_progress.step;
        requireConverging(loss);
        if (m_progress.step % stepsInPoint() != 0 && m_progress.step < m_optimizer.steps) return;
        m_progress.curve.push_back({"", m_progress.step, m_progress.recentLoss / double(step % stepsInPoint() + 1)});
        m_progress.recentLoss = 0;
        const bool validates = (m_progress.curve.size() - 1) % pointsInValidation() == 0;
        m_progress.owesValidation = validates || m_progress.step == m_optimizer.steps;
        if (!m_progress.owesValidation && m_onPoint) m_onPoint(m_progress.curve.back());
    }

    [[nodiscard]] size_t stepsInPoint() const { return (m_optimizer.steps + kCurvePoints - 1) / kCurvePoints; }
    [[nodiscard]] size_t pointsInValidation() const {
        // Validation should take no more than a fraction of the time.
        const size_t steps = std::max(m_optimizer.steps / kValidations, m_validation.size() / m_stacksInBatch);
        return std::max<size_t>(steps / stepsInPoint(), 1);
    }

    /// Clamping keeps a quantized model's loss finite long after its weights are lost, so both are watched.
    void requireConverging(double loss) const {
        constexpr double kHopeless = 100;
        const auto isFinite = [](const Variable* variable) { return std::isfinite(meanSquare(variable->values)); };
        if (loss <= kHopeless * std::max(m_progress.firstLoss, 1.0) && std::ranges::all_of(m_variables, isFinite))
            return;
        throw Error(failure(kDiverged, m_progress.step, shortNumber(m_progress.firstLoss), shortNumber(loss),
                            shortNumber(m_optimizer.learningRate)));
    }

    void validateIfDue() {
        if (m_progress.owesValidation) validate();
    }

    void validate() {
        Objective::Tally tally;
        const double loss =
            m_model.evaluate(m_validation.size(), chunksOf(m_validation, 0, m_validation.size(), &tally), m_context);
        if (m_progress.step == 0) {
            m_progress.firstLoss = loss;
            m_progress.curve = {{"", 0, loss}};
        }
        if (m_progress.step == 0 || loss < m_progress.bestLoss || m_validation.size() == 0) {
            m_progress.bestLoss = loss;
            m_progress.bestStep = m_progress.step;
            m_progress.best.clear();
            for (const Variable* variable : m_variables) m_progress.best.push_back(variable->values);
        }
        if (tally.rows > 0) m_progress.curve.back().accuracy = 100 * double(tally.correct) / double(tally.rows);
        m_progress.owesValidation = false;
        if (m_onPoint && (m_progress.step > 0 || m_validation.size() > 0)) m_onPoint(m_progress.curve.back());
    }

    TrainableModel& m_model;
    std::vector<Variable*> m_variables;
    const Objective& m_objective;
    const TrainingOptions& m_options;
    Stacks m_stacks;
    Stacks m_validation;
    Stacks m_epoch;  ///< `m_stacks` in the order of the current epoch
    uint64_t m_seed;
    const Context& m_context;
    const TrainingCallback& m_onPoint;
    size_t m_stacksInBatch = 1;
    size_t m_stepsInEpoch = 1;
    Optimizer m_optimizer;
    TrainingProgress m_progress;
    Stopwatch m_sinceSave;
    std::vector<Diagnostic> m_notes;
};

}  // namespace

Training::Training(Graph graph, Plan plan, TrainingOptions options)
    : m_graph(std::move(graph)),
      m_options(std::move(options)),
      m_plan(configured(m_graph, std::move(plan), m_options)),
      m_model(prepared(m_graph, m_plan, m_options)) {}

PassReport Training::train(const Samples& samples, const Samples& validation, uint64_t seed, const Context& context,
                           const TrainingCallback& onPoint) {
    if (samples.empty()) throw Error(failure(kNoTrainingSamples));
    const Objective objective(m_graph, m_options.useLabels && samples.hasLabels(), samples, context);
    const double rate = m_options.learningRate > 0 ? m_options.learningRate : defaultRate(m_plan, m_options.optimizer);
    const size_t height = std::gcd(Stacks::heightFor(m_graph, samples), m_options.batchSize);
    TrainingLoop loop(m_model, objective, m_options, rate, {samples, height}, validation, seed, context, onPoint);
    PassReport report{.notes = loop.run()};
    for (const auto& [name, planned] : m_plan.nodes) {
        if (loop.improved() && planned.active && planned.weights) report.changedNodes.insert(name);
    }
    return report;
}

Plan Training::convert(const Target& target) {
    Plan plan = m_plan;
    m_model.writeTo(plan);
    // As in Paddle, the converted model rounds and clamps as its runtime does. The scales stay the same.
    if (m_options.placement == TrainingPlacement::Paddle) {
        for (auto& [id, group] : plan.groups) {
            group.scheme.narrow = target.activations.narrow;
            group.scheme.rounding = target.rounding;
        }
    }
    protectBiases(m_graph, plan);
    return plan;
}

}  // namespace equant
