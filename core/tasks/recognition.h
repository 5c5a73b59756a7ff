#pragma once

#include "core/tasks/task.h"

namespace equant {

constexpr std::string_view kTaskUnclearCode = "task-unclear";

struct Recognition {
    std::shared_ptr<const Examiner> examiner;  ///< null if the task is not clear
    Names candidates;                          ///< what it could be then
    Diagnostics findings;
};

/// Runs `model` on the first sample, and finds its task. Throws if the task that was named, or the labels, do not fit.
Recognition recognizeTask(const Graph& graph, const Session& model, const Samples& samples, const TaskOptions& options,
                          const std::stop_token& stop);

/// Runs both models on one sample, and shows their answers.
Exhibit exhibitOf(const Examiner& examiner, const Samples& samples, size_t position, const Both<const Session*>& models,
                  const Both<Names>& answers, const std::stop_token& stop);

/// One sample's part of a batch's tensors. One without a row for each sample stays whole.
Feed rowOfBatch(const Feed& tensors, size_t row, size_t rows);

}  // namespace equant
