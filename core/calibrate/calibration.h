#pragma once

#include "core/calibrate/calibrator.h"
#include "core/quant/placement.h"

namespace equant {

/// The tensors whose statistics a plan needs.
Names sourcesOf(const Plan& plan);

/// The tensors that calibration will look at first. With float activations, those are the layers' inputs.
Names tensorsToWatch(const Graph& graph, const Target& target, const PlacementOptions& placement);

/// The statistics of all of a group's sources together.
TensorStatistics statisticsOf(const ScaleGroup& group, const Statistics& statistics);

/// The range that a calibrator proposes for a group, within what the graph around it can use.
Proposal proposeFor(const Graph& graph, const GraphIndex& index, const ScaleGroup& group, const Statistics& statistics,
                    const CalibrationOptions& options);

/// Places quantizers, collects what `statistics` lacks, and chooses every range. Tensors that one scale cannot serve,
/// such as masked ones, are left in float.
Plan calibrate(const Graph& graph, const Target& target, PlacementOptions placement, const CalibrationOptions& options,
               Statistics& statistics, const Samples& samples, const Context& context);

}  // namespace equant
