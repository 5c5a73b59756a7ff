#pragma once

#include "core/data/samples/samples.h"
#include "core/tasks/task_options.h"

namespace equant {

struct FoundPreset {
    Preprocessing preprocessing;
    Diagnostic evidence;
};

/// Tries the presets on the float model, each with what the feeding says of the geometry. Unless the labels show one
/// to be clearly best, it throws the error for unsaid pixels, with the likeliest first.
FoundPreset findPreset(const Graph& graph, const DataSpec& data, const Feeding& feeding, const TaskOptions& task,
                       const Context& context);

}  // namespace equant
