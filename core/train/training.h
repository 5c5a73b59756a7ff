#pragma once

#include "core/passes/pass_report.h"
#include "core/quant/target.h"
#include "core/train/objective.h"

namespace equant {

using TrainingCallback = std::function<void(const TrainingPoint&)>;

/// Quantization-aware training in three calls: prepare by constructing it, train, and convert.
class Training {
public:
    /// Inserts the plan's quantizers, as the options choose them, into a copy of the graph. A range may be empty only
    /// where a moving average finds it. Throws an error that names any node that a gradient cannot pass.
    Training(Graph graph, Plan plan, TrainingOptions options);

    /// Trains on `samples`, and leaves the state that did best on `validation`; with none, the last. Resumes from the
    /// options' checkpoint if that belongs to this run. The report names the layers that changed.
    PassReport train(const Samples& samples, const Samples& validation, uint64_t seed, const Context& context,
                     const TrainingCallback& onPoint = {});

    /// The plan with the weights, biases and ranges as they stand, for `lower`.
    [[nodiscard]] Plan convert(const Target& target);

    [[nodiscard]] TrainableModel& model() { return m_model; }

private:
    Graph m_graph;
    TrainingOptions m_options;
    Plan m_plan;
    TrainableModel m_model;
};

}  // namespace equant
